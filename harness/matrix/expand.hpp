#pragma once

#include <vector>

#include "matrix/matrix_file.hpp"
#include "model/cell.hpp"

namespace gauntlet {

// Every cell once, suite by suite, with the last axis changing fastest. All axes are only text here.
// Throws InputError for a suite that has no cell, and for a file beyond the limits.
std::vector<Cell> expand(const MatrixFile& file);

}  // namespace gauntlet
