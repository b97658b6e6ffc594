#include "runners/pytest/plugin_socket.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>

namespace gauntlet::runners {

PluginSocket::PluginSocket(const std::filesystem::path& folder)
    : listener_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  // An address has at most 108 bytes, and the folder's path may have more.
  const process::Descriptor opened(open(folder.c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "/proc/self/fd/{}/socket", opened.get());
  if (!listener_ || !opened ||
      bind(listener_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener_.get(), SOMAXCONN) != 0)
    process::throw_errno("cannot make a socket in " + folder.string());
}

std::vector<int> PluginSocket::descriptors() const {
  return {listener_.get(), connection_.get()};
}

int PluginSocket::accept() {
  process::Descriptor connection(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (connection && ++connections_ == 1) connection_ = std::move(connection);
  return connections_;
}

bool PluginSocket::receive(const LineReader& reader) {
  constexpr std::size_t longest_line = 256 << 20;
  constexpr int most_blocks = 256;
  std::array<char, 1 << 16> block;
  for (int blocks = 0; connection_ && blocks < most_blocks; ++blocks) {
    const ssize_t count = recv(connection_.get(), block.data(), block.size(), 0);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) connection_ = {};
    if (count <= 0) break;
    std::size_t end = received_.size();
    received_.append(block.data(), count);
    std::size_t start = 0;
    bool is_valid = received_.size() <= longest_line;
    while (is_valid && (end = received_.find('\n', end)) != std::string::npos) {
      is_valid = reader(std::string_view(received_).substr(start, end - start));
      start = ++end;
    }
    if (!is_valid) {
      close();
      return false;
    }
    received_.erase(0, start);
  }
  flush();
  return true;
}

void PluginSocket::send(std::string_view line) {
  unsent_.append(line).push_back('\n');
  flush();
}

void PluginSocket::flush() {
  if (unsent_.empty() || !connection_) return;
  const ssize_t count = ::send(connection_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
  if (count > 0) unsent_.erase(0, count);
}

void PluginSocket::close() {
  listener_ = {};
  connection_ = {};
}

}  // namespace gauntlet::runners
