#include "node/collect/report_locks.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <set>

#include "model/report_paths.hpp"
#include "model/text.hpp"
#include "node/discover/folders.hpp"

namespace gauntlet::node {

std::list<EntryLock> lock_report_paths(const Task& task) {
  constexpr double longest_wait_seconds = 7 * 24 * 3600;
  std::list<EntryLock> locks;
  if (task.job().suite->results.empty() || task.assignment.part_index > 0) return locks;
  // Machines that share the cache may each have a folder of this name, but hardly with this number.
  struct stat folder{};
  stat(".", &folder);
  const std::vector<std::string> paths = shared_report_paths(task.job());
  try {
    for (const std::string& path : std::set(paths.begin(), paths.end())) {
      const std::string key =
          fmt::format("{} {} {}", folder.st_ino, std::filesystem::current_path().string(), path);
      locks.emplace_back(cache_folder(task.environment) / "reports" / hex_digest(key), longest_wait_seconds,
                         task.link.stop);
    }
  } catch (const std::system_error& error) {
    task.log.note(fmt::format("other runs are not kept from writing its reports: {}", error.what()));
  }
  return locks;
}

}  // namespace gauntlet::node
