#include "node/setup_key.hpp"

#include <fmt/format.h>

#include <set>

#include "model/placeholders.hpp"
#include "model/text.hpp"
#include "process/files.hpp"

namespace gauntlet {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> folders_with_files_below(const fs::path& top) {
  std::set<fs::path> folders{top};
  for (const FoundFile& file : files_below(top)) {
    for (fs::path folder = file.path.parent_path(); folders.insert(folder).second;)
      folder = folder.parent_path();
  }
  return folders;
}

// As in a shell with `globstar`, "**" stands for any number of folders.
std::vector<fs::path> paths_matching(const fs::path& folder, const std::string& pattern) {
  const std::size_t stars = pattern.find("**");
  if (stars == std::string::npos) return glob_paths(folder, pattern);
  const std::size_t name = pattern.rfind('/', stars) + 1;
  const std::string rest = pattern.substr(name, 3) == "**/"
                               ? pattern.substr(name + 3)
                               : pattern.substr(name, stars - name) + pattern.substr(stars + 1);
  std::vector<fs::path> matches;
  for (const fs::path& top : glob_paths(folder, pattern.substr(0, name) + ".")) {
    for (const fs::path& below : folders_with_files_below(top))
      std::ranges::move(paths_matching(below, rest), std::back_inserter(matches));
  }
  return matches;
}

std::set<fs::path> files_of_key(const std::string& pattern) {
  const auto matches = fs::exists(pattern) ? std::vector<fs::path>{pattern} : paths_matching({}, pattern);
  if (matches.empty())
    throw std::runtime_error(fmt::format("the set-up's key '{}' matches no file", pattern));
  std::set<fs::path> files;
  for (const fs::path& match : matches) {
    if (!fs::is_directory(match)) {
      files.insert(match);
      continue;
    }
    for (const FoundFile& file : files_below(match)) {
      if (fs::exists(file.path)) files.insert(file.path);
    }
  }
  return files;
}

}  // namespace

// The working folder is part of it, because what a set-up installs often points back there.
std::string setup_key(const Task& task) {
  const Suite& suite = *task.job().suite;
  std::vector<std::string> parts{fs::current_path(), task.job().cell.id, suite.activate,
                                 suite.setup->run.script};
  parts.insert(parts.end(), suite.setup->run.words.begin(), suite.setup->run.words.end());
  for (const auto& [name, value] : suite.env) parts.push_back(name + "=" + value);
  if (task.toolkit() != nullptr) parts.push_back(task.toolkit()->root + task.toolkit()->build);
  for (const std::string& pattern : suite.setup->key_files) {
    for (const fs::path& file : files_of_key(fill_placeholders(pattern, task.job().cell.axes, {})))
      parts.push_back(file.string() + hex_digest(MappedFile(file).bytes()));
  }
  return hex_digest(join(parts, {"\0", 1}));
}

}  // namespace gauntlet
