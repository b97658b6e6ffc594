#pragma once

// What a suite with `tests` adds to a command: its tests are listed, and then run in batches.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gauntlet::inline model {

enum class TestRunner { pytest, gtest, ctest };

inline constexpr std::array<std::string_view, 3> test_runner_names{"pytest", "gtest", "ctest"};

inline std::string_view name_of(TestRunner runner) {
  return test_runner_names.at(static_cast<std::size_t>(runner));
}

// Whether one process of the runner lasts from batch to batch. If not, each batch pays for a start.
inline bool stays_warm(TestRunner runner) {
  return runner == TestRunner::pytest;
}

struct TestOptions {
  TestRunner runner = TestRunner::pytest;
  int workers = 0;                   // processes for each GPU, or for each node; 0 to work that out
  std::vector<std::string> alone{};  // globs
  double timeout_seconds = 0;        // of each test; 0 for no limit
};

// A position in a list of tests.
using TestNumber = std::uint32_t;

struct ListedTest {
  // As in TestCase. Together they give the runner's own id.
  std::string class_name{};
  std::string name{};

  // Equal for tests that share set-up, as those of one file do, and so are quicker in one process.
  std::uint32_t module = 0;
  // Unless 0, the tests with this number depend on each other. They go into one batch, in the list's order.
  std::uint32_t group = 0;
  bool is_alone = false;        // the runner says that nothing may run beside it
  bool needs_its_group = true;  // to be run again: its result, or theirs, may depend on the others

  std::string id() const { return class_name.empty() ? name : class_name + "::" + name; }
};

// What the witness found of the process's CUDA contexts after a test: one of these, or the CUDA error that
// has made a context unusable.
inline constexpr int cuda_did_not_start = -2;  // though the process tried
inline constexpr int no_context = -1;          // or it could not look
inline constexpr int sound_context = 0;

}  // namespace gauntlet::inline model
