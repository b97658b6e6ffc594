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

  // Fails a pass if one of its metrics is clearly worse than usual, or if it has none where most do.
  void fail_if_outlier(Outcome& outcome) const;

 private:
  struct Norm {
    double median = 0;
    double spread = 0;
    double good = 0;  // what the best quarter of the units reach
    std::size_t units = 0;
  };

  void fail_if_silent(Outcome& outcome) const;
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

}  // namespace gauntlet::fleet
