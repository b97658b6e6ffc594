#pragma once

// The failure of a test that the runner could not report itself.

#include "node/task.hpp"
#include "process/child.hpp"

namespace gauntlet::node {

// How many processes the kernel has killed for want of memory since it started.
std::uint64_t memory_kills();

struct Death {
  process::Exit exit{};
  std::string_view output{};  // the last of it
  bool memory_ran_out = false;
};

TestCase failure_of_death(const Task& task, const Death& death);
// For a process that had run all of its tests.
TestCase failure_at_exit(const Task& task, const Death& death);
TestCase failure_of_timeout(const Task& task, const std::string& message, std::string_view output);

// For a test after which a context gave this error. It fails, unless it is known to.
void blame_for_context(int error, TestCase& test);

}  // namespace gauntlet::node
