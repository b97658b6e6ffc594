#include "cluster/thread_pool.hpp"

#include <utility>

namespace gauntlet::cluster {

void ThreadPool::start(std::function<void()> work) {
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(work));
    if (waiting_.size() > idle_) {
      ++idle_;
      threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
    }
  }
  work_came_.notify_one();
}

void ThreadPool::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (work_came_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
    std::function<void()> work = std::move(waiting_.front());
    waiting_.pop_front();
    --idle_;
    lock.unlock();
    std::exchange(work, {})();
    lock.lock();
    ++idle_;
  }
}

}  // namespace gauntlet::cluster
