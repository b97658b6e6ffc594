#pragma once

// Suites with `each`: judging each unit against others like it, and naming the part that is at fault.

#include <functional>
#include <span>
#include <vector>

#include "results/run_record.hpp"
#include "schedule/planning/plan.hpp"

namespace gauntlet::fleet {

// Runs these jobs once more, apart from the record, and gives their outcomes.
using SecondPass = std::function<std::vector<Outcome>(const std::vector<schedule::PlannedJob>& jobs)>;

struct FleetVerdict {
  std::vector<std::size_t> changed{};  // results that are now too slow, or have gained a culprit
  std::vector<Suspect> suspects{};
};

// Each job has its place in `results`.
FleetVerdict judge_fleet(const std::vector<schedule::PlannedJob>& jobs,
                         std::span<results::CellResult> results, const Inventory& inventory,
                         const SecondPass& run_again);

}  // namespace gauntlet::fleet
