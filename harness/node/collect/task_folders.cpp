#include "node/collect/task_folders.hpp"

#include <atomic>

namespace gauntlet::node {

namespace fs = std::filesystem;

TaskFolders::~TaskFolders() {
  std::error_code only_litter;
  for (const fs::path& spare : spares_) fs::remove_all(spare, only_litter);
}

fs::path TaskFolders::make(const std::string& name) {
  fs::path folder = root_ / name;
  fs::path spare;
  if (const std::scoped_lock lock(mutex_); !spares_.empty()) {
    spare = std::move(spares_.back());
    spares_.pop_back();
  }
  std::error_code error;
  if (spare.empty()) {
    fs::create_directory(folder, error);
  } else {
    fs::rename(spare, folder, error);
  }
  if (error) {
    fs::create_directories(folder);
    if (!spare.empty()) fs::remove_all(spare);
  }
  return folder;
}

void TaskFolders::take_back(const fs::path& folder) {
  static std::atomic<std::uint64_t> count = 0;  // in a rehearsal, several nodes have the same root
  fs::path spare = root_ / "cells" / (".spare-" + std::to_string(++count));
  std::error_code left_by_a_killed_run;
  fs::rename(folder, spare, left_by_a_killed_run);
  if (left_by_a_killed_run) return;
  const std::scoped_lock lock(mutex_);
  spares_.push_back(std::move(spare));
}

}  // namespace gauntlet::node
