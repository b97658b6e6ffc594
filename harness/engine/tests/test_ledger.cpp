#include "engine/tests/test_ledger.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace gauntlet::engine {

TestLedger::TestLedger(std::vector<ListedTest> list) : list_(std::move(list)), entries_(list_.size()) {}

std::vector<TestNumber> TestLedger::where(const Filter& filter) const {
  std::vector<TestNumber> tests;
  for (TestNumber test = 0; test < entries_.size(); ++test) {
    if (filter(test, entries_[test])) tests.push_back(test);
  }
  return tests;
}

void TestLedger::set_waiting(std::span<const TestNumber> tests) {
  for (const TestNumber test : tests) {
    Entry& entry = entries_[test];
    if (entry.state == State::left_out) ++selected_;
    if (entry.state == State::finished) {
      --(entry.has_failed()                         ? counts_.failed
         : entry.result == TestCase::Result::passed ? counts_.passed
                                                    : counts_.skipped);
    }
    entry = {State::waiting};
  }
}

void TestLedger::give_out(std::span<const TestNumber> tests, TaskId task) {
  for (const TestNumber test : tests) entries_[test] = {.state = State::given_out, .task = task};
}

bool TestLedger::is_held_by(TestNumber test, TaskId task) const {
  return entries_[test].state == State::given_out && entries_[test].task == task;
}

void TestLedger::finish(TestResult result) {
  TestCase& test = result.result;
  if (test.is_failure()) test.excuse = Excuse::none;  // that is for the verdict to say
  counts_.add(test);
  Entry& entry = entries_[result.test];
  entry = {State::finished, test.result, result.paid_for_start, static_cast<float>(test.seconds), entry.task};
  if (test.result != TestCase::Result::passed || test.excuse != Excuse::none || !test.message.empty())
    entry.whole = std::make_unique<TestCase>(std::move(test));
}

std::vector<TestCase> TestLedger::take_over(const TestList& earlier) {
  if (earlier.empty()) return {};
  std::multimap<std::string, TestNumber> waiting;
  for (TestNumber test = 0; test < entries_.size(); ++test) {
    if (entries_[test].state == State::waiting) waiting.emplace(list_[test].id(), test);
  }
  const TestsById by_id(earlier);
  std::vector<TestCase> unlisted;
  earlier.for_each([&](TestCase& test) {
    // Tests have one id if they differ only in a secret, and nothing says which of them had passed.
    const bool is_certain = by_id.of(test.id()).total() == 1 && waiting.count(test.id()) == 1;
    if (test.result == TestCase::Result::not_run || (!test.is_failure() && !is_certain)) return;
    if (const auto same = waiting.extract(test.id())) {
      finish({same.mapped(), std::move(test)});
    } else {
      unlisted.push_back(std::move(test));
    }
  });
  return unlisted;
}

std::optional<float> TestLedger::median_seconds() const {
  std::vector<float> seconds;
  for (const Entry& entry : entries_) {
    if (entry.state == State::finished && !entry.paid_for_start) seconds.push_back(entry.seconds);
  }
  if (seconds.empty()) return std::nullopt;
  const auto middle = seconds.begin() + std::ssize(seconds) / 2;
  std::ranges::nth_element(seconds, middle);
  return *middle;
}

TestList TestLedger::results(const Filter& counts) const {
  TestList::Builder tests;
  for (TestNumber number = 0; number < entries_.size(); ++number) {
    const Entry& entry = entries_[number];
    if (entry.state == State::left_out) continue;
    TestCase test{.result = TestCase::Result::not_run};
    if (entry.state == State::finished && counts(number, entry)) {
      test = entry.whole ? *entry.whole : TestCase{};
      test.seconds = std::round(entry.seconds * 1e6) / 1e6;
    }
    test.class_name = list_[number].class_name;
    test.name = list_[number].name;
    tests.add(std::move(test));
  }
  return std::move(tests).finish();
}

}  // namespace gauntlet::engine
