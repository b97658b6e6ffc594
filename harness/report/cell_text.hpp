#pragma once

// The words for a cell that all reports share.

#include <string>

#include "results/run_record.hpp"
#include "results/wording.hpp"

namespace gauntlet {

// What limits the meaning of a pass, such as "shared GPU" or "compiled"; "" if nothing does.
std::string caveat_text(const RunInfo& info, const CellResult& result);

// "node-1 GPU 0,1".
std::string places_text(const Outcome& outcome);

}  // namespace gauntlet
