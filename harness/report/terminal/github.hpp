#pragma once

#include <string>

#include "results/run_record.hpp"

namespace gauntlet::report {

// Workflow commands, one on each line, that put a run's findings and failures on its page on GitHub.
std::string github_annotations(const results::RunRecord& record);

}  // namespace gauntlet::report
