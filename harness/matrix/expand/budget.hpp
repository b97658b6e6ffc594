#pragma once

#include <fmt/format.h>

#include "model/cell.hpp"
#include "model/limits.hpp"

namespace gauntlet::matrix {

// What all blocks of a file take together. Doubles, because a product may overflow any integer.
class Budget {
 public:
  void spend_cells(double count, const SourcePosition& position) {
    cells_ += count;
    if (cells_ <= limits::cells) return;
    throw InputError(
        position,
        fmt::format("this matrix brings the file to {:.15g} cells before 'exclude'; the limit is {}", cells_,
                    limits::cells));
  }

  void spend_on_value(const AxisValue& value, double cells) {
    bytes_ += cells * static_cast<double>(sizeof(Axes::value_type) + value.id_term.size());
    if (bytes_ <= limits::cell_bytes) return;
    throw InputError(value.position,
                     fmt::format("the cells would take more than {} GiB; use fewer or shorter axes",
                                 limits::cell_bytes >> 30));
  }

  void spend_steps(double count, const SourcePosition& position) {
    steps_ += count;
    if (steps_ <= limits::matching_steps) return;
    throw InputError(position, fmt::format("'exclude' and 'include' would take more than {} steps; "
                                           "split the matrix into a list of smaller ones",
                                           limits::matching_steps));
  }

  std::size_t cells() const { return static_cast<std::size_t>(cells_); }

 private:
  double cells_ = 0;
  double bytes_ = 0;
  double steps_ = 0;
};

}  // namespace gauntlet::matrix
