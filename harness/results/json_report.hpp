#pragma once

#include <string>

#include "results/run_record.hpp"

namespace gauntlet {

// report.json, with one cell on each line.
std::string json_report(const RunRecord& record);

}  // namespace gauntlet
