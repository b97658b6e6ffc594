#include "node/folders.hpp"

#include <pwd.h>
#include <unistd.h>

namespace gauntlet {
namespace {

namespace fs = std::filesystem;

fs::path user_folder(const Environment& environment, const char* variable, const char* under_home) {
  if (const std::string named = environment.get(variable); !named.empty()) return fs::absolute(named);
  fs::path home = environment.get("HOME");
  if (const passwd* user = home.empty() ? getpwuid(getuid()) : nullptr) home = user->pw_dir;
  return fs::absolute(home / under_home);
}

}  // namespace

fs::path cache_folder(const Environment& environment) {
  const std::string named = environment.get("GAUNTLET_CACHE_DIR");
  return named.empty() ? user_folder(environment, "XDG_CACHE_HOME", ".cache") / "gauntlet"
                       : fs::absolute(named);
}

fs::path installed_toolkits_folder(const Environment& environment) {
  return user_folder(environment, "XDG_DATA_HOME", ".local/share") / "gauntlet/toolkits";
}

}  // namespace gauntlet
