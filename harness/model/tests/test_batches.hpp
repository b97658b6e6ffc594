#pragma once

// What the engine and a node say to each other while a task runs a cell's tests. Numbers refer to the list
// that the task has sent.

#include <optional>
#include <span>
#include <vector>

#include "model/tests/test_plan.hpp"
#include "model/tests/tests.hpp"
#include "model/witnessed.hpp"

namespace gauntlet::inline model {

// What a process's context costs. The driver makes and destroys a GPU's contexts one at a time.
inline constexpr double context_seconds = 0.15;

struct TestBatch {
  std::vector<TestNumber> tests{};
  bool is_alone = false;
};

// The tests that no task has been given yet.
struct TestsLeft {
  std::size_t count = 0;
  double seconds = 0;  // as far as that can be foreseen
};

// From earlier runs, so that a task can start its processes before there is a list.
struct TestHints {
  std::optional<TestsLeft> work{};
  int gpu_memory_mib = 0;  // of each process; 0 if not known
};

struct TestResult {
  TestNumber test = 0;
  TestCase result{};            // without its class and name
  bool paid_for_start = false;  // as its process's first test, so its time says little
};

struct TestUpdate {
  std::uint64_t task = 0;
  std::optional<std::vector<ListedTest>> list{};  // once, before any result
  bool merges_at_exit = false;
  std::vector<TestResult> results{};
  std::vector<TestCase> runner_errors{};
  std::vector<TestNumber> given_back{};
  std::size_t batches_received =
      0;  // these two count from the task's start, so messages that cross do no harm
  std::size_t batches_wanted = 0;
  bool can_give_back = false;  // it has tests that have not started
  int processes = 0;
  // So that a task that is lost or killed is not taken on trust. Each is sent when it has changed.
  std::optional<Witnessed> used{};
  std::optional<std::vector<TestCase>> open_faults{};  // whose suspects have yet to run alone

  bool stop_asked = false;
};

struct TestOrder {
  std::uint64_t task = 0;
  std::vector<TestBatch> batches{};
  TestsLeft left{};     // but for those that must run alone
  bool recall = false;  // a process is idle somewhere, so give back tests that have not started
  bool is_dismissed = false;
};

// Two lists of the same tests may differ in their order.
struct ListMatch {
  std::string difference{};            // a test that only one of them has, in words; empty if there is none
  std::vector<TestNumber> to_first{};  // by the second list's numbers
  std::vector<TestNumber> to_second{};
};

ListMatch match_lists(std::span<const ListedTest> first, std::span<const ListedTest> second);

// The failure outside any test that such a difference is.
TestCase error_for_other_list(const ListMatch& match);

}  // namespace gauntlet::inline model
