#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "model/placeholders.hpp"
#include "node/task.hpp"

namespace gauntlet::node {

// Finds the test reports that one attempt of a command wrote, in its folder and under `results`, and adds
// their tests and metrics to the task's evidence. Links to folders are not followed: what is there may be
// another cell's.
class ReportReader {
 public:
  ReportReader(const Task& task, const CellFolders& folders) : task_(task), folders_(folders) {}

  // So that a report of an earlier run or attempt is never taken for this one's.
  void note_files_from_before();

  void read_before_cleanup();

  // Lists the files that are kept. Reads those that the clean-up brought or made readable, since they may
  // hold failures too.
  void read_after_cleanup();

 private:
  // The same for a file that was only moved or linked, and different once it is written again.
  struct Stamp {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::int64_t bytes = 0;
    std::int64_t written_nanoseconds = 0;

    auto operator<=>(const Stamp&) const = default;
  };

  static std::optional<Stamp> stamp_of(const std::filesystem::path& file);
  std::set<std::filesystem::path> files_of(const std::string& pattern) const;
  void read_results(bool is_last_look);
  void read_cell_folder(bool is_last_look);
  void keep_copy(const std::filesystem::path& file);

  // Whether it is a report, damaged or not. No file is read twice.
  bool read_file(const std::filesystem::path& file, bool is_last_look);
  bool parse(const std::filesystem::path& file, const Stamp& stamp, std::string_view content);

  const Task& task_;
  const CellFolders& folders_;
  bool has_run_ = false;
  std::set<Stamp> from_before_;
  std::map<Stamp, bool> is_report_;
  std::set<Stamp> copied_;
  std::string other_format_;  // the name of a report that is not JUnit
};

}  // namespace gauntlet::node
