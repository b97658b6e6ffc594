#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "model/assignment.hpp"
#include "model/inventory.hpp"
#include "model/problem.hpp"

namespace gauntlet::schedule {

// One way for a node to take a cell.
struct Fit {
  int node = 0;
  std::vector<int> pool{};  // GPUs of one model, any of which will do
  int ranks = 0;
  Stack stack{};
  int family = 0;  // fits of one family can be parts of one cell

  int gpus_taken() const { return std::min(ranks, static_cast<int>(pool.size())); }
};

// Where cells with the same needs can run.
struct Demand {
  int nodes = 1;
  std::vector<Fit> fits{};  // in the order of their nodes
  bool is_pinned = false;   // to just these nodes
};

// Why a cell does not run.
struct Obstacle {
  ProblemKind kind = ProblemKind::not_available;
  std::string reason{};
};

struct PlannedJob {
  std::shared_ptr<const Job> job{};
  std::shared_ptr<const Demand> demand{};  // null where there is an obstacle
  std::shared_ptr<const Obstacle> obstacle{};
};

struct PlanOptions {
  bool share_gpus = false;
  bool gpu_kernels_can_run = true;  // not in a rehearsal
};

std::vector<PlannedJob> make_plan(std::vector<Job> jobs, const Inventory& inventory,
                                  const PlanOptions& options);

}  // namespace gauntlet::schedule
