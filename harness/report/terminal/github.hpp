#pragma once

#include <functional>
#include <string>

#include "results/run_record.hpp"

namespace gauntlet::report {

// Gives the path from the top of the checkout of a file that a test names, or "" if it is not in there.
using WorkspacePath = std::function<std::string(const std::string&)>;

// Workflow commands, one on each line, that put a run's findings and failures on its page on GitHub.
std::string github_annotations(const results::RunRecord& record, const WorkspacePath& path_of);

}  // namespace gauntlet::report
