#pragma once

#include "matrix/matrix_file.hpp"

namespace gauntlet {

// Throws InputError where a shell script reads an axis that it will not be given. The shell would take it
// for empty text, and every value of the axis would pass untested.
void check_scripts(const MatrixFile& file);

}  // namespace gauntlet
