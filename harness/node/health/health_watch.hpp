#pragma once

#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "model/assignment.hpp"
#include "node/discover/gpu_list.hpp"
#include "node/health/health.hpp"

namespace gauntlet::node {

// Reads a real node's GPUs through NVML, and changes nothing on them. Any thread may call it.
class HealthWatch {
 public:
  struct Check {
    int gpu = 0;
    bool starts_anew = false;  // what has happened so far was not this run's doing
    bool needs_room = false;
    bool is_last = false;  // no cell will follow, so what has happened since the last one counts here
  };

  // A cell's time on a GPU that others may be on too. Whichever ends first takes the GPU's events, so each
  // keeps its own account of them.
  class Stay {
   public:
    Stay(HealthWatch& watch, int gpu);
    Stay(const Stay&) = delete;
    ~Stay();

    // In place of read_after_cell.
    void read(Evidence& evidence);

   private:
    friend HealthWatch;

    HealthWatch& watch_;
    int gpu_;
    HealthReading before_;
    std::set<int> xids_;
  };

  explicit HealthWatch(const std::vector<FoundGpu>& gpus);

  // Gives those that have a fault now, or that another program fills.
  std::vector<BusyGpu> check(const std::vector<Check>& checks);

  // Records what has happened to the GPUs since they were last read.
  void read_after_cell(const std::vector<int>& gpus, Evidence& evidence);

 private:
  struct Watched {
    Nvml::Device device = nullptr;
    Nvml::Device card = nullptr;  // another for a MIG slice
    void* xid_events = nullptr;
    HealthReading last{};
  };

  bool has_stay_on(int gpu);
  NvmlQuery<HealthReading> next_reading(int index);
  Watched copy_of(int gpu);
  void remember(int gpu, HealthReading reading);

  double full_percent_;
  std::mutex mutex_;
  std::map<int, Watched> gpus_;
  std::set<Stay*> stays_;
  std::map<int, std::mutex>
      stay_readings_;  // by GPU; events that one has taken must be noted before the next reads
};

}  // namespace gauntlet::node
