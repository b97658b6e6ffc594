#pragma once

#include <string>

#include "results/run_record.hpp"

namespace gauntlet {

// A test suite for each suite, and a test case for each cell.
std::string junit_report(const RunRecord& record);

}  // namespace gauntlet
