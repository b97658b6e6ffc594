#pragma once

// What a run knows of a cell's tests before they are listed.

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/tests/tests.hpp"

namespace gauntlet::inline model {

// From the cell's last run. It decides the order and the number of processes, and never a result.
struct TestMemory {
  struct Test {
    float seconds = 0;
    bool has_failed = false;
  };

  std::unordered_map<std::uint64_t, Test> tests{};  // by the hash of the id
  int gpu_memory_mib = 0;                           // of each process
};

// Which of the listed tests are run.
struct TestSelection {
  std::vector<std::string> globs{};  // of --test; empty for all
  std::set<std::string> failed{};    // for --rerun-failed; empty for all
  TestList finished{};               // for --resume: these keep their results
};

}  // namespace gauntlet::inline model
