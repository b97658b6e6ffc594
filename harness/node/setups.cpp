#include "node/setups.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "diagnose/cause.hpp"
#include "model/text.hpp"
#include "node/cache_entry.hpp"
#include "node/commands.hpp"
#include "node/folders.hpp"

namespace gauntlet {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_of_key(const std::string& pattern) {
  const std::vector<fs::path> matches =
      fs::exists(pattern) ? std::vector<fs::path>{pattern} : glob_paths({}, pattern);
  if (matches.empty())
    throw std::runtime_error(fmt::format("the set-up's key '{}' matches no file", pattern));
  std::vector<fs::path> files;
  for (const fs::path& match : matches) {
    if (!fs::is_directory(match)) {
      files.push_back(match);
      continue;
    }
    for (const auto& entry : fs::recursive_directory_iterator(match)) {
      if (entry.is_regular_file()) files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

// The working folder is part of it, because what a set-up installs often points back there.
std::string cache_key(const Task& task) {
  const Suite& suite = *task.job().suite;
  std::vector<std::string> parts{fs::current_path(), task.job().cell.id, suite.activate,
                                 suite.setup->run.script};
  parts.insert(parts.end(), suite.setup->run.words.begin(), suite.setup->run.words.end());
  for (const auto& [name, value] : suite.env) parts.push_back(name + "=" + value);
  if (task.toolkit() != nullptr) parts.push_back(task.toolkit()->root + task.toolkit()->build);
  for (const std::string& pattern : suite.setup->key_files) {
    for (const fs::path& file : files_of_key(fill_placeholders(pattern, task.job().cell.axes, {}))) {
      parts.push_back(file.string() + hex_digest(MappedFile(file).bytes()));
    }
  }
  return hex_digest(join(parts, {"\0", 1}));
}

void fill_folder(const Task& task, const fs::path& folder) {
  const Setup& setup = *task.job().suite->setup;
  fs::remove_all(folder);  // what a set-up that failed or was killed has left
  fs::create_directories(folder);
  const CellFolders folders{.setup = folder};
  const Ending ending = run_command(task, setup.run, folders, command_environment(task, folders).variables(),
                                    {setup.timeout_seconds, &task.link.stop});
  if (ending.kind == Ending::Kind::stopped) throw Stopped();
  if (ending.succeeded()) return;
  const std::string evidence = diagnose_log(task.log.text()).evidence;
  throw std::runtime_error(fmt::format("the set-up for {} {} on {}{}{}", task.job().cell.id, ending.text(),
                                       task.node.name, evidence.empty() ? "" : ": ", evidence));
}

// It is filled where it will stay, since a Python environment cannot be moved.
fs::path cached_folder(const Task& task) {
  fs::path folder = cache_folder(task.environment) / "setups" / cache_key(task);
  const fs::path mark = folder.string() + ".complete";
  const auto is_complete = [&] { return fs::exists(mark) && fs::exists(folder); };
  if (!is_complete()) {
    const Descriptor lock = lock_entry(folder, 2 * task.job().suite->setup->timeout_seconds, task.link.stop);
    if (!is_complete()) {
      fs::remove(mark);
      fill_folder(task, folder);
      AppendedFile(mark).write(task.job().cell.id + "\n");
    }
  }
  task.log.note("cached in " + folder.string());
  return folder;
}

}  // namespace

void Setups::run(const Task& task) {
  const std::string& id = task.job().cell.id;
  if (const std::scoped_lock lock(mutex_); folders_.contains(id))
    return task.outcome.conclude(Status::passed, "");
  const bool is_cached = !task.job().suite->setup->key_files.empty();
  const fs::path folder = is_cached ? cached_folder(task) : scratch_folder(id);
  if (!is_cached) fill_folder(task, folder);
  task.outcome.conclude(Status::passed, "");
  const std::scoped_lock lock(mutex_);
  folders_[id] = folder;
}

fs::path Setups::folder(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return id.empty() ? fs::path() : folders_.at(id);
}

fs::path Setups::scratch_folder(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  if (!scratch_) scratch_.emplace();
  return scratch_->path() / hex_digest(id);
}

}  // namespace gauntlet
