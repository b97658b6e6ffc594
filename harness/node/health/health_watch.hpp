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

  // Applies what has happened to the outcome's GPUs since they were last read.
  void look_after_cell(Outcome& outcome);

 private:
  struct Watched {
    void* xid_events = nullptr;
    HealthReading last{};
  };

  std::map<int, Watched> gpus_;
};

}  // namespace gauntlet::node
