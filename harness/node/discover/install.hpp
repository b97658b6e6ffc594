#pragma once

#include <string>
#include <vector>

namespace gauntlet::node {

// `gauntlet toolkit install`: fetches these versions from conda-forge into Gauntlet's own folder, unless
// they are there. Throws InputError for a bad version, and std::runtime_error if one cannot be had.
void install_toolkits(const std::vector<std::string>& cuda_versions,
                      const std::vector<std::string>& nccl_versions);

}  // namespace gauntlet::node
