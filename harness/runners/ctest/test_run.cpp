#include "runners/ctest/test_run.hpp"

#include <re2/re2.h>

#include "model/text.hpp"

namespace gauntlet::runners::ctest {
namespace {

// The time is on a later line if the reason holds a line break.
const LazyRE2 status_and_time{R"( ?\.*(.*?)(?: *(\d+\.\d+) sec)?)", RE2::Latin1};
const LazyRE2 gtest_failure{R"((.+):(\d+): Failure)", RE2::Latin1};
const LazyRE2 gtest_passes{R"(\[  PASSED  \] (\d+) tests?\.)", RE2::Latin1};

}  // namespace

void TestRun::take_output(std::string_view line) {
  output_.append(line);
  output_.append("\n");
  line.find('\x1b') == std::string_view::npos ? watch_gtest(line) : watch_gtest(printable(line));
}

void TestRun::take_note(std::string_view line) {
  if (trim(line).empty()) return;
  note_ = shortened(line, batches::message_bytes);
  output_.append(note_ + "\n");
}

void TestRun::watch_gtest(std::string_view line) {
  if (gtest_.line != 0 && gtest_.message.empty()) gtest_.message = shortened(line, batches::message_bytes);
  if (gtest_.line == 0 && line.ends_with(": Failure"))
    RE2::FullMatch({line.data(), line.size()}, *gtest_failure, &gtest_.file, &gtest_.line);
  if (!line.starts_with('[')) return;
  if (std::uint64_t passes = 0; RE2::FullMatch({line.data(), line.size()}, *gtest_passes, &passes)) {
    gtest_.has_summary = true;
    gtest_.has_passed = gtest_.has_passed || passes > 0;
  }
  if (line.starts_with("[  FAILED  ] ")) gtest_.has_failed = true;
  if (line.starts_with("[  SKIPPED ] ")) gtest_.has_skipped = true;
  if (line.starts_with("[----------] Global test environment set-up")) gtest_.has_set_up = true;
  if (line.starts_with("[ RUN      ] ") || line.starts_with("[       OK ] ")) gtest_.has_started = true;
}

// A program that fails may pass under WILL_FAIL. After a skip in a global environment, GoogleTest says that
// all tests passed.
std::string TestRun::why_gtest_ran_nothing() const {
  if (!gtest_.has_summary || gtest_.has_failed) return "";
  if (!gtest_.has_passed)
    return gtest_.has_skipped ? "GoogleTest skipped all its tests" : "GoogleTest ran no test";
  return gtest_.has_set_up && !gtest_.has_started ? "GoogleTest's global environment skipped all its tests"
                                                  : "";
}

TestCase TestRun::result(std::string_view rest) const {
  rest.remove_prefix(std::ranges::mismatch(rest, name_).in1 - rest.begin());
  std::string status;
  std::string seconds;
  RE2::FullMatch({rest.data(), rest.size()}, *status_and_time, &status, &seconds);
  RE2::Replace(&status, R"(\*\*\*)", " ");
  status = trim(status);
  if (status.ends_with("Exception:")) status.pop_back();

  TestCase test{.seconds = parse_number<double>(seconds).value_or(process::seconds_since(start_))};
  if (status == "Passed") {
    test.message = why_gtest_ran_nothing();
    if (!test.message.empty()) test.result = TestCase::Result::skipped;
  } else if (status == "Skipped" || status == "Not Run (Disabled)") {
    test.result = TestCase::Result::skipped;
    test.is_placeholder = status != "Skipped";
    test.message =
        test.is_placeholder ? "disabled" : "skipped by its SKIP_RETURN_CODE or SKIP_REGULAR_EXPRESSION";
  } else {
    const std::string& detail = status == "Not Run" ? note_ : gtest_.message;
    test.result = TestCase::Result::failed;
    test.message = printable(detail.empty() ? status : status + ": " + detail);
    test.text = printable(batches::last_bytes(output_.text()));
    test.file = printable(gtest_.file);
    test.line = gtest_.line;
  }
  return test;
}

}  // namespace gauntlet::runners::ctest
