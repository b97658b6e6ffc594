#pragma once

#include <limits>
#include <string>
#include <vector>

#include "results/run_record.hpp"

namespace gauntlet::report {

// GitLab ignores a file of 30 MB.
inline constexpr std::size_t junit_file_limit_bytes = 29'000'000;

// A test suite for each suite, with a test case for each cell and for each test that a cell reported.
// There are as many documents as it takes to keep each within the limit.
std::vector<std::string> junit_reports(const results::RunRecord& record,
                                       std::size_t limit_bytes = std::numeric_limits<std::size_t>::max());

}  // namespace gauntlet::report
