#include "node/command/setup_key.hpp"

#include <fmt/format.h>

#include <set>

#include "model/placeholders.hpp"
#include "model/text.hpp"
#include "node/file_patterns.hpp"
#include "process/files.hpp"

namespace gauntlet::node {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> files_of_key(const std::string& pattern) {
  auto files = files_matching({}, pattern);
  if (!files) throw std::runtime_error(fmt::format("the set-up's key '{}' matches no file", pattern));
  return *std::move(files);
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
      parts.push_back(file.string() + hex_digest(process::MappedFile(file).bytes()));
  }
  return hex_digest(join(parts, {"\0", 1}));
}

}  // namespace gauntlet::node
