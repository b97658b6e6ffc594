#pragma once

#include <map>
#include <vector>

#include "model/inventory.hpp"
#include "node/health/health.hpp"

namespace gauntlet::node {

// Reads a real node's GPUs through NVML, and changes nothing on them. Threads may ask about different
// GPUs at once.
class HealthWatch {
 public:
  // Takes the first readings.
  explicit HealthWatch(const std::vector<Gpu>& gpus);

  // Records what has happened to the task's GPUs since they were last read.
  void read_after_cell(Evidence& evidence);

 private:
  struct Watched {
    void* xid_events = nullptr;
    HealthReading last{};
  };

  std::map<int, Watched> gpus_;
};

}  // namespace gauntlet::node
