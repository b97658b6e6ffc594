#pragma once

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "schedule/node_load.hpp"
#include "schedule/plan.hpp"

namespace gauntlet::schedule {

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

// Sorts the most urgent queue first: the one with the longest next job, and among equals the widest.
struct Priority {
  double minus_seconds = 0;
  int minus_width = 0;
  std::size_t queue = 0;
  std::size_t shape = 0;

  static Priority first_within(double seconds) { return {-seconds, std::numeric_limits<int>::min()}; }

  auto operator<=>(const Priority&) const = default;
};

// Jobs that can stand in for each other: they fit the same places, need the same preparations, and can
// follow each other in the same workers. Scheduling costs by the queue, not by the job.
struct Queue {
  std::size_t number = 0;
  std::size_t shape = 0;  // the same for queues with the same GPU and CPU needs on the same nodes
  std::shared_ptr<const Demand> demand{};
  std::string setup{};  // its id
  Claim claim = Claim::nothing;
  bool uses_workers = false;
  int width = 0;               // GPUs, or nodes where there are none
  std::deque<Waiting> jobs{};  // the longest first

  Priority priority() const { return {-jobs.front().expected_seconds, -width, number, shape}; }
  std::span<const Fit> fits_on(int node) const;
  std::vector<Preparation> preparations(const Fit& fit) const;

  // As many open fits as a job needs, in order and with one on this node; or none.
  std::vector<const Fit*> fits_where(int node, const auto& is_open) const {
    for (const Fit& own : fits_on(node)) {
      if (!is_open(own)) continue;
      std::vector<const Fit*> fits{&own};
      for (const Fit& fit : demand->fits) {
        if (std::ssize(fits) == demand->nodes) break;
        if (fit.node != node && fit.node != fits.back()->node && fit.family == own.family && is_open(fit))
          fits.push_back(&fit);
      }
      if (std::ssize(fits) < demand->nodes) continue;
      std::ranges::sort(fits);
      return fits;
    }
    return {};
  }
};

// `expected_seconds` has an entry for each job of the plan; a negative one leaves the job out.
std::vector<Queue> make_queues(const std::vector<PlannedJob>& plan, const Inventory& inventory,
                               const std::vector<double>& expected_seconds);

}  // namespace gauntlet::schedule
