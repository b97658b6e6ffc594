#pragma once

#include "matrix/checks/shell_variables.hpp"
#include "matrix/file/matrix_file.hpp"

namespace gauntlet::matrix {

// Throws InputError where a shell script reads an axis that it will not be given. The shell would take it
// for empty text, and every value of the axis would pass untested. `inherited` names Gauntlet's own
// environment.
void check_scripts(const MatrixFile& file, const VariableNames& inherited);

}  // namespace gauntlet::matrix
