#pragma once

#include "matrix/file/matrix_file.hpp"

namespace gauntlet::matrix {

// Axis values are in ids, and ids are public. Throws InputError where an axis gives a secret-named variable
// its value, and where two values would have one id once their passwords are masked.
void check_secrets_in_axes(const SuiteDefinition& definition);

}  // namespace gauntlet::matrix
