#pragma once

#include <span>
#include <vector>

#include "model/evidence.hpp"

namespace gauntlet::verdict {

// Nodes that share a folder find each other's reports under `results`. This gives each file to one of them,
// so that it counts once and explains only one exit code. Empty if no file was found twice.
std::vector<Evidence> with_each_report_once(std::span<const Evidence> parts);

}  // namespace gauntlet::verdict
