#pragma once

#include <filesystem>
#include <string>

#include "diagnose/nccl_log.hpp"
#include "node/task.hpp"

namespace gauntlet {

inline constexpr const char* nccl_log_pattern = "gauntlet-nccl.%h.%p.log";

struct LeftFiles {
  bool has_junit = false;
  std::string problem{};  // why a file that may hold failures could not be read
  NcclEvidence nccl{};
};

// Goes through what a command left in its folder, and adds the test cases, metrics and artifacts to the
// task's outcome.
LeftFiles take_left_files(const Task& task, const std::filesystem::path& folder);

}  // namespace gauntlet
