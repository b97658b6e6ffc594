#pragma once

#include <vector>

#include "matrix/matrix_file.hpp"
#include "model/condition.hpp"
#include "model/inventory.hpp"
#include "model/needs.hpp"
#include "run/options.hpp"

namespace gauntlet {

// A matrix file and the conditions on it. Everything here throws InputError.
class Selector {
 public:
  explicit Selector(const Selection& selection);

  // For `expand`, to which every axis is text.
  std::vector<Cell> cells();

  // Those that are selected, or may be once `installed` and `present` have values.
  std::vector<Job> candidates();

  // The selected jobs that the candidates stand for on this cluster.
  std::vector<Job> resolve(std::vector<Job> candidates, const Inventory& inventory);

 private:
  std::vector<Cell> all_cells() const;
  bool is_selected(const Cell& cell);
  void check_all_matched() const;

  MatrixFile file_;
  std::vector<Condition> only_;
  std::vector<bool> has_matched_;
};

std::vector<Condition> parse_conditions(const std::vector<std::string>& texts);

}  // namespace gauntlet
