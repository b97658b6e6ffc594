#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "process/descriptor.hpp"

namespace gauntlet::runners {

// The socket that the plugin connects to. It has a name, since wrappers close descriptors. No method waits.
class PluginSocket {
 public:
  using LineReader = std::function<bool(std::string_view)>;

  explicit PluginSocket(const std::filesystem::path& folder);

  std::vector<int> descriptors() const;

  // Takes the first connection, and closes any other. Gives how many have come so far.
  int accept();

  // Passes on the lines that are waiting, or as many as a socket holds. False if the reader refused one, or
  // one was too long; the socket is then closed.
  [[nodiscard]] bool receive(const LineReader& reader);

  // What does not fit now is sent by `receive`, when the plugin asks for more.
  void send(std::string_view line);

  void close();

 private:
  void flush();

  process::Descriptor listener_;
  process::Descriptor connection_;
  int connections_ = 0;
  std::string received_;
  std::string unsent_;
};

}  // namespace gauntlet::runners
