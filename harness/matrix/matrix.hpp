#pragma once

// A suite's matrix as it was written, before any cell exists.

#include <string>
#include <vector>

#include "model/cell.hpp"

namespace gauntlet {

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
};

// The union of its blocks. An axis's name has one spelling throughout.
struct Matrix {
  std::vector<MatrixBlock> blocks{};
  SourcePosition position{};

  // Every value that a cell could have, from axes and from `include`.
  Axes possible_values() const;
};

}  // namespace gauntlet
