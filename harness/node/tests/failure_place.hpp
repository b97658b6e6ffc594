#pragma once

#include "model/tests/tests.hpp"

namespace gauntlet::node {

// Gives a failed test that has no `file` the innermost place in its text that is in the user's own code, or
// else the innermost of all.
void locate_failure(TestCase& test);

// Whether the file belongs to an installed package, to Python or to the system.
bool is_installed_file(std::string_view file);

}  // namespace gauntlet::node
