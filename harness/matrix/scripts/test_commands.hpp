#pragma once

// The commands of a suite's script that run a test runner, as far as their words show it.

#include <string>
#include <vector>

#include "model/suite.hpp"

namespace gauntlet::matrix {

// Whether a failed test would end the script with work left, and no missing report would show that.
// Call it once `named_reports` is set.
bool failed_tests_skip_work(const Suite& suite);

// Whether an option such as `pytest -x` makes its runner leave out the tests after a failure.
bool stops_at_first_failure(const Suite& suite);

// How the paths begin of the reports that `run` names outside the cell's folder.
std::vector<std::string> reports_elsewhere(const Suite& suite);

}  // namespace gauntlet::matrix
