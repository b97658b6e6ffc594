#pragma once

#include "matrix/file/matrix.hpp"
#include "matrix/yaml/field.hpp"

namespace gauntlet::matrix {

// The value of a suite's `matrix` key: one block, or a list of them. Throws InputError.
Matrix read_matrix(const Field& field);

}  // namespace gauntlet::matrix
