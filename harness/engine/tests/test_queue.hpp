#pragma once

#include <map>
#include <span>
#include <vector>

#include "model/tests/test_batches.hpp"
#include "model/tests/test_memory.hpp"

namespace gauntlet::engine {

// The tests that wait to be given out, and how they are cut into batches. Modules with a test that failed
// last time go first, and then the longest tests, each with its neighbours. Batches shrink as the queue does,
// so that all processes end together.
class TestQueue {
 public:
  // Both outlive the queue. `known` has an entry for each test, with negative seconds where it has never run.
  TestQueue(std::span<const ListedTest> list, std::span<const TestMemory::Test> known);

  void add(std::vector<TestNumber> tests);

  // For one of `processes`. A batch is never meant to take less than `least_seconds`. Tests that must run
  // alone come last, in batches of their own.
  TestBatch take(int processes, double least_seconds);

  // What a test that has never run is taken to need.
  void set_unknown_seconds(double seconds) { unknown_seconds_ = seconds; }

  // What any other test is taken to need beyond its last time.
  void set_extra_seconds(double seconds) { extra_seconds_ = seconds; }

  bool is_mostly_unknown() const {
    return 2 * (shared_.unknown + alone_.unknown) > shared_.count + alone_.count;
  }
  bool empty() const { return runs_.empty(); }
  TestsLeft shared() const { return left(shared_); }
  TestsLeft alone() const { return left(alone_); }

 private:
  struct Sum {
    std::size_t count = 0;
    std::size_t unknown = 0;
    double known_seconds = 0;
  };

  // Sorts what is to be taken first to the front.
  struct Priority {
    bool is_alone = false;
    bool has_not_failed = true;
    double minus_longest = 0;
    double minus_total = 0;
    TestNumber first = 0;

    auto operator<=>(const Priority&) const = default;
  };

  // Neighbours, or a group.
  using Run = std::vector<TestNumber>;

  TestsLeft left(const Sum& sum) const;
  double seconds_of(TestNumber test) const;
  double seconds_of(std::span<const TestNumber> tests) const;
  void count(const Run& run, bool is_alone, int sign);
  Priority priority_of(const Run& run) const;
  void insert(Priority priority, Run run);
  Run cut(Priority priority, Run run, double seconds, int processes);

  std::span<const ListedTest> list_;
  std::span<const TestMemory::Test> known_;
  double unknown_seconds_ = 0.05;
  double extra_seconds_ = 0;
  std::map<Priority, Run> runs_;
  Sum shared_;
  Sum alone_;
};

}  // namespace gauntlet::engine
