#pragma once

#include <filesystem>

#include "process/environment.hpp"

namespace gauntlet {

// GAUNTLET_CACHE_DIR, or gauntlet/ in the user's cache folder.
std::filesystem::path cache_folder(const Environment& environment);

// Where `gauntlet toolkit install` puts things: gauntlet/toolkits/ in the user's data folder. It is apart
// from the cache, which gets copied to machines that are meant to do without toolkits.
std::filesystem::path installed_toolkits_folder(const Environment& environment);

}  // namespace gauntlet
