#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/outcome.hpp"

namespace gauntlet {

// What is usual for one cell on units that are alike.
class Norms {
 public:
  // Only those that passed count.
  explicit Norms(const std::vector<const Outcome*>& outcomes);

  // Fails a pass if one of its metrics is clearly worse than usual, or if it alone has none. True if it did.
  bool fail_if_slow(Outcome& outcome) const;

 private:
  struct Norm {
    double median = 0;
    double spread = 0;
    std::size_t units = 0;
  };

  std::map<std::pair<std::string, std::map<std::string, std::string>>, Norm> norms_;  // by name and labels
  std::size_t units_ = 0;
};

}  // namespace gauntlet
