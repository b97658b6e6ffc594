#pragma once

#include <functional>
#include <optional>
#include <string>

#include "matrix/file/matrix_file.hpp"
#include "model/job.hpp"

namespace gauntlet::matrix {

// The plan's reason for calling a job `unsupported`, or nothing if it has any other prospect.
using WhyUnsupported = std::function<std::optional<std::string>(Job)>;

// Throws InputError if every cell of the suite is `unsupported`, because such a suite would leave a gate
// green and test nothing. It searches the matrix without listing it, and as a rule asks about one job.
void check_some_cell_can_exist(const SuiteDefinition& definition, bool share_gpus,
                               const WhyUnsupported& why_unsupported);

}  // namespace gauntlet::matrix
