#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

namespace gauntlet {

// Many threads post; one collects.
template <typename Letter>
class Mailbox {
 public:
  // Waits while the box is full, which bounds the memory of files on their way.
  void post(Letter letter) {
    std::unique_lock lock(mutex_);
    emptied_.wait(lock, [&] { return letters_.size() < capacity; });
    letters_.push_back(std::move(letter));
    lock.unlock();
    filled_.notify_one();
  }

  // All that is there, after waiting this long for there to be any.
  std::vector<Letter> collect(std::chrono::nanoseconds patience) {
    std::unique_lock lock(mutex_);
    if (patience.count() > 0) filled_.wait_for(lock, patience, [&] { return !letters_.empty(); });
    emptied_.notify_all();
    return std::exchange(letters_, {});
  }

 private:
  static constexpr std::size_t capacity = 64;

  std::mutex mutex_;
  std::condition_variable filled_;
  std::condition_variable emptied_;
  std::vector<Letter> letters_;
};

}  // namespace gauntlet
