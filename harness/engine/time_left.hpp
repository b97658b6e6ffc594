#pragma once

#include <map>
#include <optional>

#include "model/suite.hpp"

namespace gauntlet::engine {

// Guesses how long a run has left from how long each suite's cells have taken so far.
class TimeLeft {
 public:
  void expect(const Suite* suite) { ++suites_[suite].left; }
  void ended(const Suite* suite, double seconds);

  // Nothing until a cell has ended. The cells that are running have run for `seconds_spent` together.
  std::optional<double> seconds(std::size_t running, double seconds_spent) const;

 private:
  struct Tally {
    double left = 0;
    double ended = 0;
    double seconds = 0;
  };

  std::map<const Suite*, Tally> suites_;
  Tally all_;
};

}  // namespace gauntlet::engine
