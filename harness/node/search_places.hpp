#pragma once

// Where people keep toolkits and NCCLs, with the one that they most likely mean first.

#include <filesystem>
#include <vector>

#include "process/environment.hpp"

namespace gauntlet {

// Folders that may have bin/nvcc.
std::vector<std::filesystem::path> toolkit_places(const Environment& environment);

// Folders that may have libnccl.so.2, themselves or in a library folder.
std::vector<std::filesystem::path> nccl_places(const Environment& environment);

}  // namespace gauntlet
