#pragma once

#include <string>
#include <vector>

#include "model/outcome.hpp"

namespace gauntlet {

// Decides whether a cell is run again on the same GPUs, and what its runs add up to.
class Attempts {
 public:
  // `ran_before` names the cells that had used the attempt's workers. True if another attempt is due.
  bool add(Outcome outcome, std::vector<std::string> ran_before);

  std::size_t count() const { return outcomes_.size(); }
  bool has_failed() const;
  Outcome result() &&;

 private:
  std::vector<Outcome> outcomes_;
  std::vector<std::string> ran_before_;  // of the first attempt, if that failed
};

}  // namespace gauntlet
