#pragma once

// A suite's matrix as it was written, before any cell exists.

#include <string>
#include <string_view>
#include <vector>

#include "model/cell.hpp"

namespace gauntlet::matrix {

struct MatrixAxis {
  std::string name;
  Axes values{};  // at least one, and no two alike
};

// The product of its axes, less `exclude`, plus `include`. With neither axes nor `include` it is one cell.
struct MatrixBlock {
  std::vector<MatrixAxis> axes{};
  std::vector<Axes> exclude{};
  std::vector<Axes> include{};
  SourcePosition position{};

  // Whatever the case of the name; null where there is none.
  const MatrixAxis* find(std::string_view name) const;
};

// The union of its blocks.
struct Matrix {
  std::vector<MatrixBlock> blocks{};
  SourcePosition position{};

  // Every value that a cell could have, from axes and from `include`.
  Axes possible_values() const;
};

// Whether each scalar of an `exclude` or `include` pattern is in the value too, ignoring case.
bool matches(const Value& pattern, const Value& value);

}  // namespace gauntlet::matrix
