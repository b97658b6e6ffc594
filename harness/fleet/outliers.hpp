#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "results/run_record.hpp"

namespace gauntlet::fleet {

// What is usual for one cell on units that are alike.
class Norms {
 public:
  // Only those that ran well count.
  explicit Norms(const std::vector<const Outcome*>& outcomes);

  // Fails a cell that is not failing yet if one of its metrics is clearly worse than usual, or if it has
  // none where most do. True if it did.
  bool judge(Outcome& outcome, std::span<const Expectation> rules) const;

 private:
  struct Norm {
    double median = 0;
    double spread = 0;
    double good = 0;  // what the best quarter of the units reach
    std::size_t units = 0;
  };

  std::optional<Problem> problem_of(const Outcome& outcome) const;
  static std::string why_slow(const Metric& metric, const Norm& norm);

  std::map<Metric::Key, Norm> norms_;
  std::size_t units_ = 0;
};

// Some results of one cell on units that are alike, by their positions.
struct Peers {
  std::vector<std::size_t> members;
  Norms norms;
};

// Of the cells that ran on a unit of `each`.
std::vector<Peers> find_peers(std::span<const results::CellResult> results, const Inventory& inventory);

// For a run that has ended, was resumed or was killed alike. Gives the results that changed.
std::vector<std::size_t> judge_outliers(std::span<results::CellResult> results, std::span<const Peers> peers);

}  // namespace gauntlet::fleet
