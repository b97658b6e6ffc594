#pragma once

#include <filesystem>

#include "model/inventory.hpp"
#include "process/environment.hpp"

namespace gauntlet {

// The toolkits and NCCLs that can be found from this environment, and the toolkits whose workers are in
// the cache.
Software find_software(const Environment& environment);

// The folder of a toolkit's libraries, or an empty path.
std::filesystem::path library_folder(const std::filesystem::path& toolkit_root);

}  // namespace gauntlet
