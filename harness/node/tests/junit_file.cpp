#include "node/tests/junit_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "model/text.hpp"
#include "node/tests/junit_case.hpp"
#include "node/tests/pytest_attempts.hpp"
#include "node/tests/xml_document.hpp"

namespace gauntlet::node {
namespace {

bool is_suite_tag(std::string_view tag) {
  return tag == "testsuite" || tag == "testsuites";
}

// Goes by a loop, because the nesting is the file's to choose.
class JunitWalker : public pugi::xml_tree_walker {
 public:
  JunitWalker(std::string_view file_name, const TestSink& sink) : file_name_(file_name), sink_(sink) {}

  bool for_each(pugi::xml_node& node) override {
    close_suites(depth());
    const std::string_view tag = tag_of(node);
    if (is_suite_tag(tag)) open_suite(node);
    if (tag == "testcase") take_case(node);
    return true;
  }

  ReportExtras finish() {
    close_suites(0);
    if (counts_tests_ && cases_ == 0) extras_.is_cut_short = true;
    return std::move(extras_);
  }

 private:
  struct OpenSuite {
    pugi::xml_node node;
    int depth;
    long long cases_before;
    long long failures_before;
    PytestAttempts attempts;
  };

  void open_suite(pugi::xml_node node) {
    suites_.push_back({node, depth(), cases_, failures_, find_pytest_attempts(node)});
    if (suites_.back().attempts.is_last_missing) extras_.is_cut_short = true;
    if (node.attribute("tests").as_int() > 0) counts_tests_ = true;
    if (auto error = read_suite_error(node)) add_runner_error(*std::move(error), node);
  }

  void take_case(pugi::xml_node node) {
    TestCase test = read_junit_case(node);
    ++cases_;
    if (test.is_failure() && is_made_up_by_runner(test))
      return add_runner_error(std::move(test), node.parent());
    if (test.is_failure()) ++failures_;
    // It did not run, so it is no known failure either.
    if (test.is_failure() && ctest_could_not_start(node)) extras_.runner_errors.push_back(test);
    if (test.result == TestCase::Result::passed) {
      // pytest leaves a bare element for the test that it was running when it quit.
      if (!node.attribute("name")) extras_.is_cut_short = true;
      if (is_made_up_by_runner(test)) return;
      if (!suites_.empty() && suites_.back().attempts.not_final.contains(node)) return;
    }
    sink_(std::move(test));
  }

  void add_runner_error(TestCase error, pugi::xml_node suite) {
    if (error.name.empty()) error.name = printable(attribute_of(suite, "name"));
    if (error.name.empty()) error.name = printable(file_name_);
    extras_.runner_errors.push_back(std::move(error));
    ++failures_;
  }

  void close_suites(int from_depth) {
    for (; !suites_.empty() && suites_.back().depth >= from_depth; suites_.pop_back())
      check_counts(suites_.back());
  }

  // Runners that write `disabled` (GoogleTest, CTest, nextest) count cases. Others may count assertions
  // or subtests, so for them only "some" against "none" means anything.
  void check_counts(const OpenSuite& suite) {
    const auto stated = [&](const char* name) -> long long {
      return std::max(0, suite.node.attribute(name).as_int());
    };
    const bool counts_cases = !suite.node.attribute("disabled").empty();
    if (counts_cases && stated("tests") > cases_ - suite.cases_before) extras_.is_cut_short = true;

    const long long failures = stated("failures") + stated("errors");
    const long long shown = failures_ - suite.failures_before;
    if (failures <= shown || (shown > 0 && !counts_cases)) return;
    add_runner_error(
        {.result = TestCase::Result::error, .message = "it counts failures outside its test cases"},
        suite.node);
    failures_ = suite.failures_before + failures;  // so that the suites round it do not report them again
  }

  std::string_view file_name_;
  const TestSink& sink_;
  std::vector<OpenSuite> suites_;
  long long cases_ = 0;
  long long failures_ = 0;
  bool counts_tests_ = false;
  ReportExtras extras_;
};

}  // namespace

std::optional<ReportExtras> read_junit(std::string_view xml, std::string_view file_name,
                                       const TestSink& sink) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = load_xml(document, xml);
  const std::string_view root = tag_of(document.document_element());
  const bool is_junit = is_suite_tag(root);
  const bool is_other_text =
      root.empty() && !trim(xml).empty() && !xml.starts_with('<') && !xml.starts_with('\0');
  const bool ends_in_its_first_tag =
      !is_other_text && std::string_view("testsuites").starts_with(root) && xml.ends_with(root);
  if (!parsed &&
      (is_junit || ends_in_its_first_tag || lower_case(file_name).find("junit") != std::string::npos)) {
    throw std::runtime_error(
        fmt::format("{} is not whole XML: {} at byte {}", file_name, parsed.description(), parsed.offset));
  }
  if (!is_junit) return std::nullopt;

  JunitWalker walker(file_name, sink);
  document.traverse(walker);
  return walker.finish();
}

bool is_report_in_another_format(std::string_view xml) {
  // Catch2, doctest, Boost.Test, CTest, NUnit, TestNG, xUnit.net and MSTest.
  constexpr auto roots =
      std::to_array<std::string_view>({"Catch2TestRun", "Catch", "doctest", "TestLog", "TestResult", "Site",
                                       "test-run", "testng-results", "assemblies", "TestRun"});
  pugi::xml_document start;
  load_xml(start, xml.substr(0, 4000));
  return std::ranges::count(roots, tag_of(start.document_element())) > 0;
}

}  // namespace gauntlet::node
