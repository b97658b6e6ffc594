#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

namespace gauntlet::cluster {

// A bounded queue. Many threads push, and one takes.
template <typename Message>
class MessageQueue {
 public:
  // Waits while the queue is full, which bounds the memory of files on their way.
  void push(Message message) {
    std::unique_lock lock(mutex_);
    emptied_.wait(lock, [&] { return messages_.size() < capacity; });
    messages_.push_back(std::move(message));
    lock.unlock();
    filled_.notify_one();
  }

  // All that is there, after waiting this long for there to be any.
  std::vector<Message> take_all(std::chrono::nanoseconds patience) {
    std::unique_lock lock(mutex_);
    if (patience.count() > 0) filled_.wait_for(lock, patience, [&] { return !messages_.empty(); });
    emptied_.notify_all();
    return std::exchange(messages_, {});
  }

 private:
  static constexpr std::size_t capacity = 64;

  std::mutex mutex_;
  std::condition_variable filled_;
  std::condition_variable emptied_;
  std::vector<Message> messages_;
};

}  // namespace gauntlet::cluster
