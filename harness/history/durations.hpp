#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "results/run_record.hpp"
#include "schedule/planning/plan.hpp"

namespace gauntlet::history {

inline constexpr double unknown_duration_seconds = 10;

std::filesystem::path durations_file(const std::string& matrix_file);

// How long a matrix file's cells took when they last ran. It is kept in the cache, and is only ever a hint.
class Durations {
 public:
  explicit Durations(const std::string& matrix_file);

  bool knows(const Cell& cell) const;

  // For the scheduler. A cell that has never run is taken to be like the others of its suite.
  std::vector<double> expected_seconds(const std::vector<schedule::PlannedJob>& jobs) const;

  void store(std::span<const results::CellResult> cells);

 private:
  std::filesystem::path file_;
  std::unordered_map<std::uint64_t, double> seconds_;  // by the hash of the id
};

}  // namespace gauntlet::history
