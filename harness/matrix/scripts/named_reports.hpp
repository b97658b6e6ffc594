#pragma once

#include <string>
#include <vector>

#include "model/suite.hpp"

namespace gauntlet::matrix {

// The JUnit and Google Benchmark reports that `run` and `env` name inside the cell's folder, as globs
// relative to it. A report that is always reached is a group of its own. The others form one last group,
// because which of them is reached can't be told.
std::vector<std::vector<std::string>> named_reports(const Suite& suite);

}  // namespace gauntlet::matrix
