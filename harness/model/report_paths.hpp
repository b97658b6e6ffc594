#pragma once

#include <string>
#include <vector>

#include "model/job.hpp"

namespace gauntlet::inline model {

// How the paths of a job's `results` begin, where they are outside the cell's own folder.
std::vector<std::string> shared_report_paths(const Job& job);

}  // namespace gauntlet::inline model
