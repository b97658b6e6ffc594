#pragma once

#include <string>
#include <vector>

#include "model/job.hpp"
#include "model/outcome.hpp"

namespace gauntlet::verdict {

// Decides whether a cell is run again on the same GPUs, and what its runs add up to under the suite's
// `retries`, `expect` and `require`.
class Attempts {
 public:
  // With `repeat` above 1 the cell is run that often, and any failure fails it.
  Attempts(const Job& job, int repeat) : job_(&job), repeat_(repeat) {}

  // `ran_before` names the cells that had used the attempt's workers. True if another attempt is due.
  bool add(Outcome outcome, std::vector<std::string> ran_before = {});

  int count() const { return static_cast<int>(outcomes_.size()); }
  bool has_failed() const;
  Outcome result() &&;

 private:
  Outcome sum_of_several();

  const Job* job_;
  int repeat_;
  std::vector<Outcome> outcomes_;
  std::vector<std::string> ran_before_;  // of the first attempt, if it failed in a used worker
};

}  // namespace gauntlet::verdict
