#pragma once

#include <string>

#include "report/run_text.hpp"
#include "results/compare.hpp"

namespace gauntlet::report {

// What a run prints at its end. `folder` is where its results are.
std::string closing_summary(const results::RunRecord& record, const std::string& folder);

// What `gauntlet compare` prints.
std::string comparison_text(const results::Comparison& comparison);

}  // namespace gauntlet::report
