#pragma once

#include <string>
#include <string_view>

#include "model/job.hpp"
#include "model/outcome.hpp"

namespace gauntlet::node {

// Records the NAME=VALUE lines that a suite's `probe` printed as observed. Gives how they fall short of
// what the cell names, or "".
std::string take_probe_output(std::string_view output, const Job& job, Outcome& outcome);

}  // namespace gauntlet::node
