#pragma once

#include <filesystem>
#include <vector>

#include "cluster/cluster.hpp"
#include "run/options.hpp"
#include "schedule/plan.hpp"

namespace gauntlet {

struct Plan {
  Inventory inventory;
  std::vector<PlannedJob> jobs;
};

// From the matrix file to where each cell can run, on the cluster as it is now. `results` is where the
// tasks' folders will go.
Plan plan_run(Cluster& cluster, const PlanRequest& request, const std::filesystem::path& results);

// The same for a run that is not going to happen, so a declared inventory is taken at its word.
Plan plan_only(Cluster& cluster, const PlanRequest& request);

}  // namespace gauntlet
