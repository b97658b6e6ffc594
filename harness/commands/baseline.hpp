#pragma once

#include <optional>

#include "commands/options.hpp"
#include "history/results_folder.hpp"
#include "results/compare.hpp"

namespace gauntlet::commands {

// `run --baseline`. It is read before anything runs, and before this run's folder is cleared: they may be
// the same.
class Baseline {
 public:
  explicit Baseline(const RunOptions& options);

  // A cell that got slower fails as such. Other regressions fail the run as a whole.
  void judge(results::RunRecord& record, history::ResultsFolder& folder) const;

 private:
  std::optional<results::RunRecord> record_;
  double tolerance_percent_;
  bool runs_single_cells_;  // which is no attempt to test all that the baseline did
};

}  // namespace gauntlet::commands
