#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "protocol/messages.hpp"

namespace gauntlet::protocol {

// Messages over a stream socket that the caller owns. Any thread may send; one receives.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}

  // False once the other end has gone.
  bool send(Message message);

  // Reads once, and so blocks unless the descriptor is readable. False at the end of the stream.
  bool fill();

  // The next message that has arrived whole. Throws std::runtime_error for one that is malformed.
  std::optional<Message> take();

  // Blocks for the next message; nothing at the end of the stream.
  std::optional<Message> receive();

 private:
  int descriptor_;
  std::mutex sending_;
  std::string received_;
};

}  // namespace gauntlet::protocol
