#include "runners/gtest/event_stream.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "process/deadline.hpp"

namespace gauntlet::runners::gtest {

EventStream::EventStream() : listener_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  sockaddr_in place{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof place;
  auto* any_place = reinterpret_cast<sockaddr*>(&place);
  if (!listener_ || bind(listener_.get(), any_place, size) != 0 || listen(listener_.get(), SOMAXCONN) != 0 ||
      getsockname(listener_.get(), any_place, &size) != 0)
    process::throw_errno("cannot listen on 127.0.0.1 for GoogleTest's results");
  address_ = "127.0.0.1:" + std::to_string(ntohs(place.sin_port));
}

std::vector<int> EventStream::descriptors() const {
  std::vector<int> all{listener_.get()};
  for (const Connection& connection : connections_) all.push_back(connection.socket.get());
  return all;
}

bool EventStream::receive(std::vector<std::string>& lines, bool has_exited) {
  constexpr std::size_t most_connections = 64;
  while (
      process::Descriptor socket{accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)}) {
    if (connections_.size() == most_connections) connections_.pop_back();
    connections_.push_back({std::move(socket)});
  }
  bool has_all = true;
  for (Connection& connection : connections_) has_all = read(connection, lines, has_exited) && has_all;
  std::erase_if(connections_, [](const Connection& connection) { return !connection.socket; });
  return has_all;
}

bool EventStream::read(Connection& connection, std::vector<std::string>& lines, bool has_exited) {
  std::array<char, 1 << 16> block;
  // After the exit, all that the kernel can hold.
  for (int blocks = has_exited ? 4096 : 64; blocks > 0; --blocks) {
    // The kernel may still be passing on the last bytes of a process that has gone.
    std::array<pollfd, 1> ready{{{connection.socket.get(), POLLIN, 0}}};
    if (has_exited && connection.program <= 1) process::poll_until(ready, process::after_seconds(0.25));
    const ssize_t count = ::read(connection.socket.get(), block.data(), block.size());
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) connection.socket = {};
    if (count <= 0) return true;
    connection.splitter.feed({block.data(), static_cast<std::size_t>(count)}, [&](std::string_view line) {
      if (connection.program == 0 && line.starts_with("event=")) connection.program = ++programs_;
      if (connection.program == 1) lines.emplace_back(line);
    });
  }
  return false;
}

}  // namespace gauntlet::runners::gtest
