#pragma once

#include <string>

#include "report/run_text.hpp"
#include "results/compare.hpp"

namespace gauntlet {

// What a run prints at its end. `folder` is where its results are.
std::string closing_summary(const RunRecord& record, const std::string& folder);

// What `gauntlet compare` prints.
std::string comparison_text(const Comparison& comparison);

}  // namespace gauntlet
