#pragma once

#include "matrix/field.hpp"
#include "matrix/matrix.hpp"

namespace gauntlet {

// The value of a suite's `matrix` key: one block, or a list of them. Throws InputError.
Matrix read_matrix(const Field& field);

}  // namespace gauntlet
