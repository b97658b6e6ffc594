#pragma once

#include <sys/eventfd.h>

#include <mutex>
#include <vector>

#include "process/descriptor.hpp"

namespace gauntlet::process {

// Messages for a thread that waits in poll.
template <typename Message>
class Inbox {
 public:
  Inbox() {
    if (!event_) throw_errno("eventfd");
  }

  void push(Message message) {
    const std::scoped_lock lock(mutex_);
    if (messages_.empty()) eventfd_write(event_.get(), 1);
    messages_.push_back(std::move(message));
  }

  std::vector<Message> take_all() {
    const std::scoped_lock lock(mutex_);
    eventfd_t count = 0;
    if (!messages_.empty()) eventfd_read(event_.get(), &count);
    return std::exchange(messages_, {});
  }

  // Readable while there are messages.
  int descriptor() const { return event_.get(); }

 private:
  Descriptor event_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::mutex mutex_;
  std::vector<Message> messages_;
};

}  // namespace gauntlet::process
