#pragma once

#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "commands/options.hpp"

namespace gauntlet::commands {

// `gauntlet minimize`. Gives 0 if some settings make the cell pass, 1 if none do or it does not fail, and
// 3 if it cannot be run to the end. The trials' logs go to minimize/ in the results folder.
int minimize_settings(cluster::Cluster& cluster, const RunOptions& options,
                      const std::vector<std::string>& candidates, const std::string& format);

}  // namespace gauntlet::commands
