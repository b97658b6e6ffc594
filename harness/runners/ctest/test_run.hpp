#pragma once

#include "model/tests/tests.hpp"
#include "process/deadline.hpp"
#include "runners/batches/output.hpp"

namespace gauntlet::runners::ctest {

// One run of one test, from ctest's line "Start N: NAME" to its result.
class TestRun {
 public:
  explicit TestRun(std::string name) : name_(std::move(name)) {}

  // A line that the test has printed.
  void take_output(std::string_view line);

  // A line from ctest itself, such as why it can't run the test.
  void take_note(std::string_view line);

  // From what follows "Test #N: ".
  TestCase result(std::string_view rest) const;

 private:
  void watch_gtest(std::string_view line);
  std::string why_gtest_ran_nothing() const;

  std::string name_;
  process::Clock::time_point start_ = process::Clock::now();
  batches::OutputTail output_;
  std::string note_;

  // What GoogleTest programs among its output have said.
  struct {
    bool has_summary = false;
    bool has_passed = false;
    bool has_failed = false;
    bool has_skipped = false;
    bool has_set_up = false;
    bool has_started = false;
    std::string file;
    int line = 0;
    std::string message;
  } gtest_;
};

}  // namespace gauntlet::runners::ctest
