#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "model/assignment.hpp"
#include "model/tests/test_batches.hpp"
#include "model/tests/test_memory.hpp"

namespace gauntlet::engine {

// Where each of a cell's listed tests stands. A test has one result at most, and only the task that holds it
// can give it one.
class TestLedger {
 public:
  enum class State : std::uint8_t { left_out, waiting, given_out, finished };

  struct Entry {
    State state = State::left_out;
    TestCase::Result result = TestCase::Result::not_run;
    bool paid_for_start = false;
    float seconds = 0;
    TaskId task = 0;                    // that has it, or ran it; 0 for a result from an earlier run
    std::unique_ptr<TestCase> whole{};  // unless it is a plain pass

    bool has_failed() const { return state == State::finished && whole && whole->is_failure(); }
  };

  using Filter = std::function<bool(TestNumber, const Entry&)>;

  explicit TestLedger(std::vector<ListedTest> list);

  const std::vector<ListedTest>& list() const { return list_; }
  const Entry& operator[](TestNumber test) const { return entries_[test]; }
  std::vector<TestNumber> where(const Filter& filter) const;

  // Each forgets any result that it has.
  void set_waiting(std::span<const TestNumber> tests);
  void give_out(std::span<const TestNumber> tests, TaskId task);
  bool is_held_by(TestNumber test, TaskId task) const;
  void finish(TestResult result);

  // Waiting tests take the results of the same id. Gives the failures that no test has taken.
  std::vector<TestCase> take_over(const TestList& earlier);

  // Of the finished tests that were not the first in their process.
  std::optional<float> median_seconds() const;

  // In the list's order. A selected test that is not finished, or that `counts` rejects, is `not_run`.
  TestList results(const Filter& counts) const;

  std::size_t left_out() const { return list_.size() - selected_; }
  std::size_t selected() const { return selected_; }
  const TestCounts& counts() const { return counts_; }

 private:
  std::vector<ListedTest> list_;
  std::vector<Entry> entries_;
  std::size_t selected_ = 0;
  TestCounts counts_;  // of the finished ones
};

}  // namespace gauntlet::engine
