#pragma once

#include <vector>

#include "matrix/expand/cover.hpp"
#include "matrix/file/matrix_file.hpp"
#include "model/cell.hpp"

namespace gauntlet::matrix {

// Every cell once, suite by suite, with the last axis changing fastest. All axes are only text here.
// Throws InputError for a suite that has no cell, and for a file beyond the limits.
std::vector<Cell> expand(const MatrixFile& file);

// The same, but a suite with a strength gives only a covering array, whatever the size of its product.
// The caller still applies `only`: a suite without a strength is whole, unless every condition is an id.
std::vector<Cell> expand(const MatrixFile& file, const Coverage& coverage);

}  // namespace gauntlet::matrix
