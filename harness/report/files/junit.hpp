#pragma once

#include <string>
#include <vector>

#include "model/text.hpp"
#include "results/run_record.hpp"

namespace gauntlet::report {

// GitLab ignores a file of 30 MB.
inline constexpr std::size_t junit_file_limit_bytes = 29'000'000;

// A test suite for each suite, with a test case for each cell and for each test that a cell reported.
void write_junit(const results::RunRecord& record, const TextSink& sink);

// The same in as many whole documents as it takes to keep each within the limit.
void write_junit_files(const results::RunRecord& record, std::size_t limit_bytes, const TextSink& document);

}  // namespace gauntlet::report
