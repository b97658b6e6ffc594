#include "node/tests/pytest_attempts.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <unordered_map>

#include "node/tests/xml_document.hpp"

namespace gauntlet::node {
namespace {

using ClassAndName = std::pair<std::string_view, std::string_view>;

struct ClassAndNameHash {
  std::size_t operator()(const ClassAndName& key) const {
    const std::hash<std::string_view> hash;
    return hash(key.first) * 31 + hash(key.second);
  }
};

// `junit_suite_name` changes the name, but not the order of the attributes.
bool is_pytest_suite(pugi::xml_node suite) {
  constexpr auto order = std::to_array<std::string_view>(
      {"name", "errors", "failures", "skipped", "tests", "time", "timestamp", "hostname"});
  return attribute_of(suite, "name") == "pytest" ||
         std::equal(order.begin(), order.end(), suite.attributes_begin(), suite.attributes_end(),
                    [](std::string_view name, pugi::xml_attribute found) { return name == found.name(); });
}

// Catch2, doctest and Boost.Test mark their cases so, and their `tests` is not a count of cases.
bool counts_other_things(pugi::xml_node suite) {
  const pugi::xml_node first = suite.child("testcase");
  return first.attribute("status") || first.attribute("assertions");
}

}  // namespace

PytestAttempts find_pytest_attempts(pugi::xml_node suite) {
  const auto cases = suite.children("testcase");
  const std::size_t listed = std::distance(cases.begin(), cases.end());
  const std::size_t stated = suite.attribute("tests").as_ullong(listed);
  const bool is_pytest = is_pytest_suite(suite);
  if (!is_pytest && (stated >= listed || counts_other_things(suite))) return {};

  // With xdist, the attempts of different tests are mixed.
  PytestAttempts attempts;
  std::unordered_map<ClassAndName, pugi::xml_node, ClassAndNameHash> latest(listed);
  pugi::xml_node last;
  for (const pugi::xml_node testcase : cases) {
    if (!testcase.attribute("name")) continue;
    pugi::xml_node& earlier = latest[{attribute_of(testcase, "classname"), attribute_of(testcase, "name")}];
    if (earlier) attempts.not_final.insert(earlier);
    earlier = last = testcase;
  }
  // A file that another tool rewrote has lost pytest's marks, but its count still leaves the attempts out.
  if (!is_pytest) return stated == latest.size() ? attempts : PytestAttempts{};
  attempts.is_last_missing = stated < latest.size();
  if (attempts.is_last_missing) attempts.not_final.insert(last);
  return attempts;
}

}  // namespace gauntlet::node
