#include "protocol/channel.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <stdexcept>

namespace gauntlet::protocol {

bool Channel::send(Message message) {
  const std::string line = encode(std::move(message));
  const std::scoped_lock lock(sending_);
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::send(descriptor_, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    rest.remove_prefix(sent);
  }
  return true;
}

bool Channel::fill() {
  std::array<char, 16384> block;
  const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor_, block.data(), block.size()));
  if (count <= 0) return false;
  received_.append(block.data(), count);
  return true;
}

std::optional<Message> Channel::take() {
  const std::size_t end = received_.find('\n');
  if (end == std::string::npos && received_.size() <= longest_line) return std::nullopt;
  const std::string line = received_.substr(0, end);
  received_.erase(0, line.size() + 1);
  auto message = decode(line);
  if (!message) throw std::runtime_error("not a message of the worker protocol: " + line.substr(0, 100));
  return message;
}

std::optional<Message> Channel::receive() {
  auto message = take();
  while (!message && fill()) message = take();
  return message;
}

}  // namespace gauntlet::protocol
