#include "commands/workspace_path.hpp"

namespace gauntlet::commands {

std::string path_in_workspace(const std::filesystem::path& workspace, const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  std::error_code failed;
  const fs::path top = workspace.empty() ? fs::current_path(failed) : workspace;
  fs::path whole = fs::absolute(file, failed);
  if (file.is_relative() && !fs::exists(whole, failed)) {
    // A compiler names its sources from the build folder.
    fs::path from_top = top;
    for (const fs::path& part : file.lexically_normal()) {
      if (part != "..") from_top /= part;
    }
    if (fs::exists(from_top, failed)) whole = from_top;
  }
  const fs::path path = fs::relative(whole, top, failed);
  return path.empty() || *path.begin() == ".." ? "" : path.string();
}

}  // namespace gauntlet::commands
