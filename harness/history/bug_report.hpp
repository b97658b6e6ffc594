#pragma once

#include <filesystem>

#include "results/run_record.hpp"

namespace gauntlet::history {

// Makes a failed cell's folder, which has its logs and artifacts, whole enough to attach to a bug report:
// adds README.txt with the versions, settings and reproduce command, and a copy of the matrix file.
void complete_bug_report(const std::filesystem::path& folder, const results::RunInfo& info,
                         const results::CellResult& result, std::string_view matrix_copy);

}  // namespace gauntlet::history
