#include "process/supervisor_link.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <string_view>

namespace gauntlet::process::supervisor {
namespace {

struct alignas(cmsghdr) DescriptorSpace {
  std::array<char, CMSG_SPACE(3 * sizeof(int))> bytes{};
};

bool receive_all(int link, void* into, std::size_t bytes) {
  for (char* next = static_cast<char*>(into); bytes > 0;) {
    const ssize_t count = TEMP_FAILURE_RETRY(recv(link, next, bytes, 0));
    if (count <= 0) return false;
    next += count;
    bytes -= count;
  }
  return true;
}

bool send_all(int link, std::string_view bytes, const std::vector<int>& descriptors) {
  DescriptorSpace space;
  iovec part{};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1};
  if (!descriptors.empty()) {
    const std::size_t size = descriptors.size() * sizeof(int);
    message.msg_control = space.bytes.data();
    message.msg_controllen = CMSG_SPACE(size);
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(size);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), descriptors.data(), size);
  }
  while (!bytes.empty()) {
    part = {const_cast<char*>(bytes.data()), bytes.size()};
    const ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(link, &message, MSG_NOSIGNAL));
    if (sent < 0) return false;
    bytes.remove_prefix(sent);
    message.msg_controllen = 0;
  }
  return true;
}

std::string bytes_of(const auto& plain) {
  return {reinterpret_cast<const char*>(&plain), sizeof plain};
}

}  // namespace

bool send_order(int link, Order order, const std::string& text, const std::vector<int>& descriptors) {
  order.text_bytes = text.size();
  return send_all(link, bytes_of(order) + text, descriptors);
}

std::optional<ReceivedOrder> receive_order(int link) {
  ReceivedOrder received;
  DescriptorSpace space;
  iovec part{&received.order, sizeof received.order};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = &space, .msg_controllen = sizeof space};
  const ssize_t count = TEMP_FAILURE_RETRY(recvmsg(link, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC));
  if (count != sizeof received.order) return std::nullopt;
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message)) {
    std::vector<int> numbers((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    std::memcpy(numbers.data(), CMSG_DATA(header), numbers.size() * sizeof(int));
    for (const int number : numbers) received.descriptors.emplace_back(number);
  }
  received.text.resize(received.order.text_bytes);
  if (!receive_all(link, received.text.data(), received.text.size())) return std::nullopt;
  return received;
}

bool send_report(int link, const Report& report) {
  return send_all(link, bytes_of(report), {});
}

std::optional<Report> receive_report(int link) {
  Report report;
  if (!receive_all(link, &report, sizeof report)) return std::nullopt;
  return report;
}

}  // namespace gauntlet::process::supervisor
