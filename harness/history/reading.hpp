#pragma once

// Results from a folder, its journal, or a JSON report. Everything here throws InputError.

#include <filesystem>

#include "results/run_record.hpp"

namespace gauntlet::history {

bool is_json_report(const std::filesystem::path& path);

// Just as they were stored, for a run that goes on with them.
results::RunRecord read_stored_results(const std::filesystem::path& path);

// With the comparisons that a killed run did not live to make.
results::RunRecord read_judged_results(const std::filesystem::path& path);

// The old side of a comparison. It must have tested something, since nothing could otherwise regress.
results::RunRecord read_reference_results(const std::filesystem::path& path);

}  // namespace gauntlet::history
