#pragma once

#include <filesystem>
#include <string>

#include "node/task.hpp"

namespace gauntlet::node {

struct LeftFiles {
  bool has_junit = false;
  std::string problem{};  // why a file that may hold failures could not be read
};

// Goes through what a command left in its folder, and adds the test cases, metrics and artifacts to the
// task's outcome. Links to folders are not followed: what is there may be another cell's.
LeftFiles take_left_files(const Task& task, const std::filesystem::path& folder);

}  // namespace gauntlet::node
