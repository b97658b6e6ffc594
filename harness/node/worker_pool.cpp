#include "node/worker_pool.hpp"

#include <algorithm>

namespace gauntlet {

std::unique_ptr<WorkerGroup> WorkerPool::take(std::uint64_t number) {
  const std::scoped_lock lock(mutex_);
  auto entry = idle_.extract(number);
  return entry ? std::move(entry.mapped()) : nullptr;
}

void WorkerPool::keep(std::uint64_t number, std::unique_ptr<WorkerGroup> group) {
  const std::scoped_lock lock(mutex_);
  idle_[number] = std::move(group);
}

void WorkerPool::evict(const std::vector<int>& gpus) {
  evict_if([&](const WorkerGroup& group) {
    return std::ranges::find_first_of(group.gpus(), gpus) != group.gpus().end();
  });
}

void WorkerPool::evict_all() {
  evict_if([](const WorkerGroup& /*group*/) { return true; });
}

// The lock is held until they have gone: a group may span the GPUs of two tasks, and both must wait for it.
template <typename Predicate>
void WorkerPool::evict_if(const Predicate& is_in_the_way) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [number, group] : idle_) {
    if (is_in_the_way(*group)) group->kill();
  }
  std::erase_if(idle_, [&](const auto& entry) { return is_in_the_way(*entry.second); });
}

}  // namespace gauntlet
