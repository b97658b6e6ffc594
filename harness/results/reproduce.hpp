#pragma once

#include "results/run_record.hpp"

namespace gauntlet::results {

// The command that runs a cell again, without and with the cell's id.
std::string reproduce_start(const RunInfo& info, const CellResult& result);
std::string reproduce_command(const RunInfo& info, const CellResult& result);

}  // namespace gauntlet::results
