#pragma once

#include <filesystem>
#include <string>

#include "process/environment.hpp"

namespace gauntlet::history {

// The code under test: that of the git checkout around the working folder. Either may be empty.
struct Checkout {
  std::string commit{};

  // A digest of the tracked files that differ from the commit, and of untracked source files.
  std::string uncommitted{};
};

// Files below `results` do not count.
Checkout inspect_checkout(const process::Environment& environment, const std::filesystem::path& results);

}  // namespace gauntlet::history
