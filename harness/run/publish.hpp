#pragma once

// The commands that read finished runs.

#include <filesystem>

#include "results/run_record.hpp"

namespace gauntlet {

// From a results folder or its journal. Throws InputError.
RunRecord read_results(const std::filesystem::path& path);

// Findings are derived from the results, and never stored in the journal.
void add_findings(RunRecord& record);

}  // namespace gauntlet
