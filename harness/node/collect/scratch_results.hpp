#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "process/files.hpp"

namespace gauntlet::node {

// Stands in for the results folder on a node that may not be able to see it.
class ScratchResults {
 public:
  // Gets a path relative to the results folder, and the next bytes of that file.
  using PieceSink = std::function<void(const std::string& path, std::string bytes)>;

  const std::filesystem::path& path() const { return folder_.path(); }

  // Hands over every file of a task's folder, and then removes it.
  void hand_over(const std::string& task_folder, const PieceSink& sink) const;

 private:
  process::TemporaryFolder folder_;
};

}  // namespace gauntlet::node
