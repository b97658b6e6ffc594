#pragma once

// The words for a cell that all reports share.

#include <string>
#include <vector>

#include "results/run_record.hpp"
#include "results/wording.hpp"

namespace gauntlet::report {

// What limits the meaning of a pass, such as "shared GPU" or "compiled"; "" if nothing does.
std::string caveat_text(const results::RunInfo& info, const results::CellResult& result);

// "only 3 of its 500 tests were selected".
std::string selection_text(const Outcome& outcome);

// "node-1 GPU 0,1".
std::string places_text(const Outcome& outcome);

// "failed 3 of 10 runs", or "" for a cell that ran once.
std::string attempts_text(const Outcome& outcome);

// "1 passed, 0 failed, 500 skipped", or "" for none.
std::string test_counts_text(const TestCounts& counts);

struct Fact {
  std::string_view label;
  std::string text;
  bool is_path = false;  // relative to the results folder; to the working directory where runs were merged
};

// All that is known of a cell beyond its status and reason, but for its settings, metrics and log.
std::vector<Fact> facts_of(const results::RunRecord& record, const results::CellResult& result);

// The facts, the first metrics and, where something went wrong, the command that reproduces it. Each is a
// line "label: text" after `indent`, and paths are below `folder` if one is given.
std::string fact_lines(const results::RunRecord& record, const results::CellResult& result,
                       std::string_view indent = {}, std::string_view folder = {});

}  // namespace gauntlet::report
