#pragma once

// The tests that a command reports.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/problem.hpp"

namespace gauntlet::inline model {

struct TestCase {
  // A test that was listed and has no result is `not_run`. It counts as skipped, and its cell does not pass.
  enum class Result { passed, failed, error, skipped, not_run };

  std::string class_name{};
  std::string name{};
  Result result = Result::passed;
  double seconds = 0;
  std::string message{};
  std::string text{};                    // the body of its failure or error
  std::optional<Diagnosis> diagnosis{};  // of a failure, from the message and the text alone
  Excuse excuse = Excuse::none;          // `retry` marks a pass that had failed before

  // It stands for no test that was meant to run: it is disabled or `xfail`, or a file that did not import.
  bool is_placeholder = false;
  // Of a failure: the place in the user's code that it points to, if that is known.
  std::string file{};
  int line = 0;

  bool is_failure() const { return result == Result::failed || result == Result::error; }
  std::string id() const { return class_name.empty() ? name : class_name + "::" + name; }
};

inline constexpr std::array<std::string_view, 5> test_result_names{"passed", "failed", "error", "skipped",
                                                                   "not-run"};

inline std::string_view name_of(TestCase::Result result) {
  return test_result_names.at(static_cast<std::size_t>(result));
}

struct TestCounts {
  std::size_t passed = 0;
  std::size_t failed = 0;  // and not expected to
  std::size_t expected = 0;
  std::size_t skipped = 0;
  std::size_t not_run = 0;  // of the skipped ones

  std::size_t failures() const { return failed + expected; }
  std::size_t ran() const { return passed + failures(); }
  std::size_t total() const { return ran() + skipped; }
  void add(const TestCase& test);
  TestCounts& operator+=(const TestCounts& more);
};

// A run can report millions of tests, so they are kept in compressed blocks and read in order.
class TestList {
 public:
  using Visitor = std::function<void(TestCase&)>;

  class Builder {
   public:
    void add(TestCase test);
    TestList finish() &&;

   private:
    void compress();

    std::vector<TestCase> recent_;
    std::vector<std::pair<TestCounts, std::string>> blocks_;
    TestCounts counts_;
  };

  TestList() = default;
  TestList(std::initializer_list<TestCase> tests);

  void append(const TestList& more);

  // The visitor gets copies, which it may take from.
  void for_each(const Visitor& visit) const;
  void for_each_failure(const Visitor& visit) const;

  TestCounts counts() const;
  bool empty() const { return blocks_.empty(); }

  // For messages between ranks.
  void serialize(auto& archive) { archive(blocks_); }

 private:
  std::vector<std::pair<TestCounts, std::string>> blocks_;
};

// What became of the tests of each id. Several ranks or reports may have the same.
class TestsById {
 public:
  explicit TestsById(const TestList& tests,
                     const std::function<std::string(const TestCase&)>& id = &TestCase::id);

  const TestList& list() const { return *list_; }
  TestCounts of(std::string_view id) const;

 private:
  const TestList* list_;
  std::unordered_map<std::uint64_t, TestCounts> counts_;  // by the id's hash
};

void serialize(auto& archive, TestCounts& counts) {
  archive(counts.passed, counts.failed, counts.expected, counts.skipped, counts.not_run);
}

void serialize(auto& archive, Diagnosis& diagnosis) {
  auto& [cause, detail, evidence, advice, is_echo, is_known] = diagnosis;
  archive(cause, detail, evidence, advice, is_echo, is_known);
}

void serialize(auto& archive, TestCase& test) {
  auto& [class_name, name, result, seconds, message, text, diagnosis, excuse, is_placeholder, file, line] =
      test;
  archive(class_name, name, result, seconds, message, text, diagnosis, excuse, is_placeholder, file, line);
}

}  // namespace gauntlet::inline model
