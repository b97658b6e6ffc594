#pragma once

#include <filesystem>
#include <string>

namespace gauntlet::commands {

// The path below `workspace` of a file that a test names, or "" if it is elsewhere. The command may have
// changed its folder, so a relative path that is not found in the working folder is also sought at the top.
std::string path_in_workspace(const std::filesystem::path& workspace, const std::filesystem::path& file);

}  // namespace gauntlet::commands
