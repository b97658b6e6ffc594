#pragma once

// Where people keep toolkits and NCCLs, with the one that they most likely mean first.

#include <filesystem>
#include <vector>

#include "process/environment.hpp"

namespace gauntlet::node {

// GAUNTLET_CACHE_DIR, or gauntlet/ in the user's cache folder.
std::filesystem::path cache_folder(const process::Environment& environment);

// Where `gauntlet toolkit install` puts things: gauntlet/toolkits/ in the user's data folder. It is apart
// from the cache, which gets copied to machines that are meant to do without toolkits.
std::filesystem::path installed_toolkits_folder(const process::Environment& environment);

// Folders that may have bin/nvcc.
std::vector<std::filesystem::path> toolkit_places(const process::Environment& environment);

// Folders that may have libnccl.so.2, themselves or in a library folder.
std::vector<std::filesystem::path> nccl_places(const process::Environment& environment);

}  // namespace gauntlet::node
