#include "node/tests/junit_case.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "model/text.hpp"
#include "node/tests/failure_place.hpp"
#include "node/tests/xml_document.hpp"

namespace gauntlet::node {
namespace {

using CaseResult = TestCase::Result;

struct ResultWord {
  std::string_view word;
  CaseResult result;
};

// flakyFailure and flakyError are not here: they are the earlier attempts of a test that passed.
constexpr auto result_elements = std::to_array<ResultWord>({
    {"failure", CaseResult::failed},
    {"rerunFailure", CaseResult::failed},
    {"error", CaseResult::error},
    {"rerunError", CaseResult::error},
    {"skipped", CaseResult::skipped},
});

// How the `status` or `result` attribute starts, in any case.
constexpr auto result_attributes = std::to_array<ResultWord>({
    {"fail", CaseResult::failed},
    {"error", CaseResult::error},
    {"interrupted", CaseResult::error},
    {"skip", CaseResult::skipped},
    {"notrun", CaseResult::skipped},
    {"disabled", CaseResult::skipped},
    {"suppressed", CaseResult::skipped},
    {"ignored", CaseResult::skipped},
    {"pending", CaseResult::skipped},
});

// An empty field matches anything.
struct MadeUpCase {
  std::string_view class_name{};
  std::string_view name_start{};
  std::string_view name_end{};
  std::string_view message{};
};

constexpr auto made_up_cases = std::to_array<MadeUpCase>({
    // pytest
    {.message = "collection failure"},
    {.class_name = "pytest", .message = "internal error"},
    // unittest-xml-reporting
    {.class_name = "unittest.loader._FailedTest"},
    {.name_start = "setUpClass ("},
    {.name_start = "tearDownClass ("},
    {.name_start = "setUpModule ("},
    {.name_start = "tearDownModule ("},
    // go-junit-report
    {.message = "Build error"},
    {.name_start = "Failure", .message = "Runtime error"},
    // Boost.Test
    {.name_end = "-setup-teardown"},
    {.class_name = "boost-test-framework"},
    // jest-junit
    {.class_name = "Test suite failed to run"},
    {.name_end = "could be caused by test hooks like 'afterAll'."},
});

// A skip never hides a failure.
CaseResult graver_result(CaseResult left, CaseResult right) {
  for (const CaseResult result : {CaseResult::failed, CaseResult::error, CaseResult::skipped}) {
    if (left == result || right == result) return result;
  }
  return CaseResult::passed;
}

CaseResult result_of_element(pugi::xml_node element) {
  const auto row = std::ranges::find(result_elements, tag_of(element), &ResultWord::word);
  return row == result_elements.end() ? CaseResult::passed : row->result;
}

CaseResult result_of_attributes(pugi::xml_node testcase) {
  CaseResult result = CaseResult::passed;
  for (const char* attribute : {"status", "result"}) {
    const std::string value = lower_case(attribute_of(testcase, attribute));
    if (value.empty()) continue;
    for (const ResultWord& row : result_attributes) {
      if (value.starts_with(row.word)) result = graver_result(result, row.result);
    }
  }
  return result;
}

// After GTEST_SKIP in a global environment, GoogleTest calls every test completed. Only the start time
// gives it away: 0, in local time. One time zone was then off by half a minute.
bool googletest_never_started(pugi::xml_node testcase) {
  const std::string_view start = attribute_of(testcase, "timestamp");
  if (!start.starts_with("1970-01-01T") && !start.starts_with("1969-12-31T")) return false;
  const std::string_view seconds = start.substr(start.rfind(':') + 1);
  return attribute_of(testcase, "result") == "completed" && testcase.attribute("time").as_double() == 0 &&
         (seconds == "00.000" || seconds == "00" || seconds == "30.000" || seconds == "30");
}

// --gtest_list_tests writes a report too.
bool googletest_only_listed(pugi::xml_node testcase) {
  const pugi::xml_node root = testcase.parent().parent();
  return !testcase.attribute("time") && !testcase.attribute("status") &&
         attribute_of(root, "name") == "AllTests" && !root.attribute("failures");
}

// By its author, as against a skip that depends on the machine.
bool is_switched_off(pugi::xml_node testcase) {
  return attribute_of(testcase, "status") == "disabled" || attribute_of(testcase, "result") == "suppressed" ||
         attribute_of(testcase.child("skipped"), "type") == "pytest.xfail";
}

void append_paragraph(std::string& text, std::string_view paragraph) {
  if (!text.empty() && !paragraph.empty()) text += '\n';
  text += paragraph;
}

std::string captured_output(pugi::xml_node node) {
  std::string output;
  for (const pugi::xml_node child : node.children()) {
    if (tag_of(child) == "system-out" || tag_of(child) == "system-err")
      append_paragraph(output, text_inside(child));
  }
  return output;
}

// Bazel puts the log of a target on a suite that has just that one case.
std::string own_output(pugi::xml_node node) {
  const std::string output = captured_output(node);
  const bool is_alone =
      tag_of(node) == "testcase" && !node.previous_sibling(node.name()) && !node.next_sibling(node.name());
  return output.empty() && is_alone ? captured_output(node.parent()) : output;
}

// The first message is the test's. Any other goes into the text.
void describe_result(pugi::xml_node node, bool from_failures, TestCase& test) {
  std::string_view first_message;
  std::string text;
  bool has_body = false;
  for (const pugi::xml_node child : node.children()) {
    const CaseResult result = result_of_element(child);
    if (result == CaseResult::passed || (result != CaseResult::skipped) != from_failures) continue;
    const std::string_view message = trim(attribute_of(child, "message"));
    const std::string body = text_inside(child);
    if (first_message.empty()) first_message = message;
    if (message != first_message && body.find(message) == std::string::npos) append_paragraph(text, message);
    append_paragraph(text, body);
    has_body = has_body || !body.empty();
  }
  if (!has_body && test.is_failure()) append_paragraph(text, own_output(node));
  test.message = printable(first_message);
  test.text = printable(text);
}

// The attributes say where the test is defined, which is second best.
void add_place(pugi::xml_node testcase, TestCase& test) {
  locate_failure(test);
  const std::string_view file = attribute_of(testcase, "file");
  if (file.empty() || (!test.file.empty() && !is_installed_file(test.file))) return;
  test.file = printable(file);
  test.line = std::clamp(testcase.attribute("line").as_int(), 0, 1 << 30);
  // pytest counts lines from 0. unittest-xml-reporting, which alone gives each case a time stamp, from 1.
  if (file.ends_with(".py") && testcase.attribute("line") && !testcase.attribute("timestamp")) ++test.line;
}

}  // namespace

bool ctest_could_not_start(pugi::xml_node testcase) {
  const std::string_view skip_message = attribute_of(testcase.child("skipped"), "message");
  return attribute_of(testcase, "status") == "notrun" && !skip_message.empty() &&
         !skip_message.starts_with("SKIP_") &&
         attribute_of(testcase, "classname") == attribute_of(testcase, "name");
}

TestCase read_junit_case(pugi::xml_node testcase) {
  const double seconds = testcase.attribute("time").as_double();
  const pugi::xml_attribute class_name = testcase.attribute("classname");
  TestCase test{
      .class_name = printable(class_name ? class_name.value() : attribute_of(testcase.parent(), "name")),
      .name = printable(attribute_of(testcase, "name")),
      .result = result_of_attributes(testcase),
      .seconds = std::isfinite(seconds) && seconds > 0 ? seconds : 0};
  std::string_view skip_message;
  for (const pugi::xml_node child : testcase.children()) {
    const CaseResult result = result_of_element(child);
    test.result = graver_result(test.result, result);
    if (result == CaseResult::skipped) skip_message = attribute_of(child, "message");
  }
  // Catch2 writes a failure that it tolerates as both.
  if (skip_message == "TEST_CASE tagged with !mayfail") test.result = CaseResult::skipped;

  if (test.result != CaseResult::passed) {
    const bool has_failed = test.is_failure();
    if (!has_failed && ctest_could_not_start(testcase)) test.result = CaseResult::error;
    describe_result(testcase, has_failed, test);
    if (has_failed) add_place(testcase, test);
    test.is_placeholder = !test.is_failure() && is_switched_off(testcase);
  } else if (googletest_never_started(testcase) || googletest_only_listed(testcase)) {
    test.result = CaseResult::skipped;
    test.message = "GoogleTest did not start it";
  }
  return test;
}

std::optional<TestCase> read_suite_error(pugi::xml_node suite) {
  const auto is_failure = [](pugi::xml_node child) {
    return TestCase{.result = result_of_element(child)}.is_failure();
  };
  if (!suite.find_child(is_failure)) return std::nullopt;
  TestCase error{.name = printable(attribute_of(suite, "name")), .result = CaseResult::error};
  describe_result(suite, true, error);
  return error;
}

bool is_made_up_by_runner(const TestCase& test) {
  // GoogleTest and Surefire leave the name empty for the set-up of a suite or of the whole program.
  return test.name.empty() || std::ranges::any_of(made_up_cases, [&](const MadeUpCase& row) {
           return (row.class_name.empty() || row.class_name == test.class_name) &&
                  (row.message.empty() || row.message == test.message) &&
                  test.name.starts_with(row.name_start) && test.name.ends_with(row.name_end);
         });
}

}  // namespace gauntlet::node
