#pragma once

#include <string>
#include <vector>

namespace gauntlet {

// Which cells of which file.
struct Selection {
  std::string file{};
  std::vector<std::string> only{};
};

struct PlanRequest {
  Selection selection{};
  std::string inventory_file{};
  bool share_gpus = false;
  int jobs = 0;  // 0 for as many as a node has CPUs or GPUs
};

struct RunOptions {
  PlanRequest plan{};
  std::string program = "gauntlet";  // as it was called, for reproduce commands
  std::string out = "results";

  // Conditions under which `unavailable` does not count against the run. An empty one always holds.
  std::vector<std::string> allow_unavailable{};
};

}  // namespace gauntlet
