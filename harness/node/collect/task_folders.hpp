#pragma once

#include <filesystem>
#include <mutex>
#include <vector>

namespace gauntlet::node {

// Makes the folders in which tasks keep their log and files. Making and removing folders is a fifth of
// the cost of a quick command, so one in which a cell left nothing is handed to the next.
class TaskFolders {
 public:
  explicit TaskFolders(std::filesystem::path root) : root_(std::move(root)) {}
  TaskFolders(const TaskFolders&) = delete;
  ~TaskFolders();

  std::filesystem::path make(const std::string& name);

  // For a folder with an empty log and an empty files/, and nothing else.
  void take_back(const std::filesystem::path& folder);

 private:
  std::filesystem::path root_;
  std::mutex mutex_;
  std::vector<std::filesystem::path> spares_;
};

}  // namespace gauntlet::node
