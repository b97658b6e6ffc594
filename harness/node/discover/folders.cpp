#include "node/discover/folders.hpp"

#include <pwd.h>
#include <unistd.h>

#include "model/text.hpp"
#include "process/files.hpp"

namespace gauntlet::node {
namespace {

namespace fs = std::filesystem;

fs::path user_folder(const process::Environment& environment, const char* variable, const char* under_home) {
  if (const std::string named = environment.get(variable); !named.empty()) return fs::absolute(named);
  fs::path home = environment.get("HOME");
  if (const passwd* user = home.empty() ? getpwuid(getuid()) : nullptr) home = user->pw_dir;
  return fs::absolute(home / under_home);
}

}  // namespace

fs::path cache_folder(const process::Environment& environment) {
  const std::string named = environment.get("GAUNTLET_CACHE_DIR");
  return named.empty() ? user_folder(environment, "XDG_CACHE_HOME", ".cache") / "gauntlet"
                       : fs::absolute(named);
}

fs::path installed_toolkits_folder(const process::Environment& environment) {
  return user_folder(environment, "XDG_DATA_HOME", ".local/share") / "gauntlet/toolkits";
}

namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

void append(Paths& paths, const Paths& more) {
  paths.insert(paths.end(), more.begin(), more.end());
}

Paths listed(std::string_view text, char separator = ':') {
  Paths paths;
  for (const std::string_view entry : split(text, separator)) {
    if (!entry.empty()) paths.push_back(fs::absolute(entry).lexically_normal());
  }
  return paths;
}

Paths prefixes_on_path(const process::Environment& environment) {
  Paths prefixes;
  for (const fs::path& folder : listed(environment.get("PATH")))
    prefixes.push_back((folder / "..").lexically_normal());
  return prefixes;
}

// pip's wheels: nvidia/cu13 is a whole toolkit, and nvidia/nccl and nvidia/cublas are one library each.
Paths wheels_in(const fs::path& folder) {
  return process::glob_paths(
      folder,
      "{,lib/python3*/site-packages/,lib/python3*/dist-packages/}nvidia/{cu[0-9]*,cuda_nvcc,nccl,cublas}");
}

// An entry may be a toolkit or NCCL, a folder of them, or a Python environment.
Paths named_places(const process::Environment& environment) {
  Paths places;
  for (const fs::path& folder : listed(environment.get("GAUNTLET_TOOLKITS"))) {
    places.push_back(folder);
    append(places, process::glob_paths(folder, "*/"));
    append(places, wheels_in(folder));
  }
  return places;
}

Paths usual_places(const process::Environment& environment) {
  Paths places;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) append(places, listed(environment.get(variable)));
  Paths prefixes = prefixes_on_path(environment);
  for (const char* variable : {"CONDA_PREFIX", "VIRTUAL_ENV", "PYTHONPATH"}) {
    append(prefixes, listed(environment.get(variable)));
  }
  append(places, prefixes);
  append(places, process::glob_paths("/", "{usr/local,opt}/cuda*/"));
  const fs::path home = environment.get("HOME");
  append(prefixes, {home / ".local", "/usr/local"});
  for (const fs::path& prefix : prefixes) append(places, wheels_in(fs::absolute(prefix)));
  append(places, process::glob_paths(installed_toolkits_folder(environment), "*/"));
  append(places, listed(process::read_if_present(home / ".conda/environments.txt"), '\n'));
  return places;
}

}  // namespace

Paths toolkit_places(const process::Environment& environment) {
  Paths places = named_places(environment);
  append(places, usual_places(environment));
  return places;
}

Paths nccl_places(const process::Environment& environment) {
  Paths places = named_places(environment);
  for (const char* variable : {"NCCL_HOME", "NCCL_ROOT", "LD_LIBRARY_PATH"}) {
    append(places, listed(environment.get(variable)));
  }
  append(places, usual_places(environment));
  append(places, {"/usr/local", "/usr"});
  return places;
}

}  // namespace gauntlet::node
