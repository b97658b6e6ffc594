#pragma once

#include <filesystem>
#include <string>

#include "node/task.hpp"

namespace gauntlet {

struct LeftFiles {
  bool has_junit = false;
  std::string problem{};  // why a file that may hold failures could not be read
};

// Goes through what a command left in its folder, and adds the test cases, metrics and artifacts to the
// task's outcome. Behind a link to a folder, only files that were written since it began count.
LeftFiles take_left_files(const Task& task, const std::filesystem::path& folder,
                          std::filesystem::file_time_type began);

}  // namespace gauntlet
