#pragma once

#include <string>

#include "cluster/cluster.hpp"

namespace gauntlet::commands {

// `gauntlet init`: writes a commented matrix for what is found here. Never replaces a file.
void write_first_matrix(cluster::Cluster& cluster, const std::string& path);

}  // namespace gauntlet::commands
