#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "node/worker_group.hpp"

namespace gauntlet {

// A node's idle workers. Any thread may call it.
class WorkerPool {
 public:
  // Null if there is no such group.
  std::unique_ptr<WorkerGroup> take(std::uint64_t number);
  void keep(std::uint64_t number, std::unique_ptr<WorkerGroup> group);

  // Ends the groups on any of these GPUs, or all groups, and waits until their memory is free.
  void evict(const std::vector<int>& gpus);
  void evict_all();

 private:
  template <typename Predicate>
  void evict_if(const Predicate& is_in_the_way);

  std::mutex mutex_;
  std::map<std::uint64_t, std::unique_ptr<WorkerGroup>> idle_;
};

}  // namespace gauntlet
