#pragma once

#include <map>
#include <optional>
#include <set>

#include "node/pool/ended_test.hpp"

namespace gauntlet::node {

// Tells the results that count from those that a neighbour on the GPU may have caused. Such a test is a
// suspect, and what it does when it is run alone is its result. It has no clock and does no I/O.
class Suspects {
 public:
  enum class Sharing {
    none,
    turns,  // a fault stays in its process
    mps,    // a fault reaches them all
  };

  // The task's list, which may be set later and outlives this. What counts is added to `update`.
  Suspects(const std::vector<ListedTest>& list, TestUpdate& update) : list_(list), update_(update) {}

  // For the next processes, once all the earlier ones have ended.
  void begin(Sharing sharing);

  bool is_sharing() const { return sharing_ != Sharing::none; }

  // `process` numbers the process whose batch it is. The results of a group wait for the end of that.
  void take(int process, EndedTest test, double now);
  void take_error(int process, TestCase error);
  void end_batch(int process, const std::vector<TestNumber>& not_started, double now);

  bool is_suspect(TestNumber test) const { return suspects_.contains(test); }

  // Under MPS, a result from a process whose context was not seen to be sound waits for the tests that ran
  // beside it: one of them may turn out to have broken the server. `since` is when the oldest running test
  // began.
  void release(double since);

  // All processes must end before any can use the GPU again.
  bool has_server_fault() const { return server_fault_.has_value(); }
  // Since the last call.
  bool has_lacked_memory() { return std::exchange(has_lacked_memory_, false); }

  bool has_tests_to_run() const { return !to_run_.empty(); }
  std::vector<TestNumber> take_tests_to_run();

  std::size_t decided() const { return decided_; }

 private:
  struct Fault {
    Diagnosis diagnosis{};
    std::vector<TestNumber> tests{};
    std::size_t undecided = 0;
    bool is_reproduced = false;
  };

  struct Suspect {
    TestResult shared{};
    std::optional<std::size_t> fault{};
  };

  struct Batch {
    std::vector<std::pair<EndedTest, bool>> grouped{};  // with whether it came after a suspect of its group
    std::set<std::uint32_t> suspect_groups{};
    std::vector<TestCase> errors{};  // that may be from sharing
    bool has_suspect_set_up = false;
  };

  std::optional<std::size_t> fault_of(const EndedTest& test);
  void accept(EndedTest test, double now);
  void suspect(EndedTest test, std::optional<std::size_t> fault);
  void decide(EndedTest alone, Suspect suspect);
  TestCase error_for(const Fault& fault, std::string_view what) const;
  void tell_open_faults();

  const std::vector<ListedTest>& list_;
  TestUpdate& update_;
  Sharing sharing_ = Sharing::none;
  std::vector<std::pair<double, EndedTest>> held_;  // with when they ended
  std::map<TestNumber, Suspect> suspects_;
  std::set<TestNumber> to_run_;
  std::map<int, Batch> batches_;  // by process
  std::vector<Fault> faults_;
  std::optional<std::size_t> server_fault_;
  bool has_lacked_memory_ = false;
  std::size_t decided_ = 0;
};

// Whether a failure's cause, or the reason for a skip, is one that other processes on the GPU or MPS can
// bring about.
bool may_be_from_sharing(const TestCase& test);

}  // namespace gauntlet::node
