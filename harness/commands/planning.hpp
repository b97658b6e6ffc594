#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cluster/cluster.hpp"
#include "commands/options.hpp"
#include "commands/selecting.hpp"
#include "schedule/planning/plan.hpp"

namespace gauntlet::commands {

struct Plan {
  Inventory inventory;
  schedule::PlanOptions options{};
  std::vector<schedule::PlannedJob> jobs{};
  std::vector<Job> other_shards{};
};

// What the nodes must find out for these jobs.
node::Survey survey_for(const std::vector<Job>& jobs, const Secrets& secrets);

// From the matrix file to where each cell can run, on the cluster as it is now. `results` is where the
// tasks' folders will go. Without it nothing is going to run, and a declared inventory is taken at its word.
Plan plan_run(cluster::Cluster& cluster, Selector& selector, const PlanRequest& request,
              const std::optional<std::filesystem::path>& results);

}  // namespace gauntlet::commands
