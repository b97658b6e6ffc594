#include "node/tests/junit_file.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <cmath>

#include "model/text.hpp"

namespace gauntlet::node {
namespace {

using Result = TestCase::Result;

constexpr std::size_t longest_message = 1000;
constexpr std::size_t longest_failure_text = 16 << 10;

// Without its namespace.
std::string_view tag_of(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

pugi::xml_node child_named(pugi::xml_node node, std::string_view tag) {
  return node.find_child([&](pugi::xml_node child) { return tag_of(child) == tag; });
}

TestCase read_case(pugi::xml_node node, const char* suite_name) {
  const double seconds = node.attribute("time").as_double();
  TestCase test{
      .class_name = printable(shortened(node.attribute("classname").as_string(suite_name), longest_message)),
      .name = printable(shortened(node.attribute("name").as_string(), longest_message)),
      .seconds = std::isfinite(seconds) && seconds > 0 ? seconds : 0};
  // GoogleTest and CTest mark what they did not run with attributes.
  const std::string status = lower_case(node.attribute("status").as_string());
  if (status == "notrun" || status == "disabled" || status.starts_with("skip")) test.result = Result::skipped;
  if (status.starts_with("fail") || status == "error") test.result = Result::failed;
  for (const auto& [tag, result] :
       {std::pair{"skipped", Result::skipped}, {"error", Result::error}, {"failure", Result::failed}}) {
    const pugi::xml_node problem = child_named(node, tag);
    if (!problem) continue;
    test.result = result;
    test.message = printable(shortened(problem.attribute("message").as_string(), longest_message));
    test.text = printable(shortened(problem.text().as_string(), longest_failure_text));
  }
  return test;
}

// Goes by a loop, because the nesting is the file's to choose.
class CaseCollector : public pugi::xml_tree_walker {
 public:
  bool for_each(pugi::xml_node& node) override {
    const std::string_view tag = tag_of(node);
    if (tag == "testcase") {
      TestCase test = read_case(node, node.parent().attribute("name").as_string());
      // pytest leaves a bare element for a test that it was about to run when it quit.
      if (!test.name.empty() || test.result != Result::passed) cases.push_back(std::move(test));
    }
    if (tag == "testsuite" || tag == "testsuites") {
      counts_failures = counts_failures || node.attribute("failures").as_int() > 0 ||
                        node.attribute("errors").as_int() > 0 || child_named(node, "error") ||
                        child_named(node, "failure");
    }
    return true;
  }

  std::vector<TestCase> cases;
  bool counts_failures = false;
};

}  // namespace

std::optional<std::vector<TestCase>> read_junit(std::string_view xml, std::string_view file_name) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(xml.data(), xml.size());
  const std::string_view root = tag_of(document.document_element());
  const bool is_junit = root == "testsuites" || root == "testsuite";
  const bool ends_in_its_first_tag = std::string_view("testsuites").starts_with(root) && xml.ends_with(root);
  if (!parsed &&
      (is_junit || ends_in_its_first_tag || lower_case(file_name).find("junit") != std::string::npos)) {
    throw std::runtime_error(
        fmt::format("{} is not whole XML: {} at byte {}", file_name, parsed.description(), parsed.offset));
  }
  if (!is_junit) return std::nullopt;

  CaseCollector collector;
  document.traverse(collector);
  if (collector.counts_failures && std::ranges::none_of(collector.cases, &TestCase::is_failure)) {
    collector.cases.push_back({.name = printable(file_name),
                               .result = Result::error,
                               .message = "it counts failures outside its test cases"});
  }
  return std::move(collector.cases);
}

}  // namespace gauntlet::node
