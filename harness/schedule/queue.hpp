#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "schedule/node_load.hpp"
#include "schedule/plan.hpp"

namespace gauntlet {

// About what it costs to start workers and join their communicator, with room to spare.
inline constexpr double worth_a_cold_start_seconds = 30;

struct Waiting {
  std::size_t job = 0;  // in the plan
  double expected_seconds = 0;
};

// Something to do once on a node before a cell can run there.
struct Preparation {
  TaskKind kind = TaskKind::build;
  std::string key{};
};

// Jobs that can stand in for each other: they fit the same places, need the same preparations, and can
// follow each other in the same workers. Scheduling costs by the queue, not by the job.
struct Queue {
  std::shared_ptr<const Demand> demand{};
  std::string setup{};  // its id
  Claim claim = Claim::nothing;
  bool uses_workers = false;
  int width = 0;                                   // GPUs, or nodes where there are none
  std::deque<Waiting> jobs{};                      // the longest first
  std::map<int, std::set<int>> preparing_nodes{};  // by family

  std::span<const Fit> fits_on(int node) const;
  std::vector<Preparation> preparations(const Fit& fit) const;
};

// `expected_seconds` has an entry for each job of the plan; a negative one leaves the job out.
std::vector<Queue> make_queues(const std::vector<PlannedJob>& plan, const Inventory& inventory,
                               const std::vector<double>& expected_seconds);

}  // namespace gauntlet
