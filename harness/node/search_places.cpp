#include "node/search_places.hpp"

#include "model/text.hpp"
#include "node/folders.hpp"
#include "process/files.hpp"

namespace gauntlet {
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

Paths prefixes_on_path(const Environment& environment) {
  Paths prefixes;
  for (const fs::path& folder : listed(environment.get("PATH")))
    prefixes.push_back((folder / "..").lexically_normal());
  return prefixes;
}

// pip's wheels: nvidia/cu13 is a whole toolkit, and nvidia/nccl and nvidia/cublas are one library each.
Paths wheels_in(const fs::path& folder) {
  return glob_paths(
      folder,
      "{,lib/python3*/site-packages/,lib/python3*/dist-packages/}nvidia/{cu[0-9]*,cuda_nvcc,nccl,cublas}");
}

// An entry may be a toolkit or NCCL, a folder of them, or a Python environment.
Paths named_places(const Environment& environment) {
  Paths places;
  for (const fs::path& folder : listed(environment.get("GAUNTLET_TOOLKITS"))) {
    places.push_back(folder);
    append(places, glob_paths(folder, "*/"));
    append(places, wheels_in(folder));
  }
  return places;
}

Paths usual_places(const Environment& environment) {
  Paths places;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) append(places, listed(environment.get(variable)));
  Paths prefixes = prefixes_on_path(environment);
  for (const char* variable : {"CONDA_PREFIX", "VIRTUAL_ENV", "PYTHONPATH"}) {
    append(prefixes, listed(environment.get(variable)));
  }
  append(places, prefixes);
  append(places, glob_paths("/", "{usr/local,opt}/cuda*/"));
  const fs::path home = environment.get("HOME");
  append(prefixes, {home / ".local", "/usr/local"});
  for (const fs::path& prefix : prefixes) append(places, wheels_in(fs::absolute(prefix)));
  append(places, glob_paths(installed_toolkits_folder(environment), "*/"));
  append(places, listed(read_if_present(home / ".conda/environments.txt"), '\n'));
  return places;
}

}  // namespace

Paths toolkit_places(const Environment& environment) {
  Paths places = named_places(environment);
  append(places, usual_places(environment));
  return places;
}

Paths nccl_places(const Environment& environment) {
  Paths places = named_places(environment);
  for (const char* variable : {"NCCL_HOME", "NCCL_ROOT", "LD_LIBRARY_PATH"}) {
    append(places, listed(environment.get(variable)));
  }
  append(places, usual_places(environment));
  append(places, {"/usr/local", "/usr"});
  return places;
}

}  // namespace gauntlet
