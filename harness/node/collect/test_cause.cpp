#include "node/collect/test_cause.hpp"

#include "diagnose/logs/cause.hpp"
#include "model/text.hpp"

namespace gauntlet::node {
namespace {

// pytest shows the test's source, which may name errors that never happened, and marks the real ones "E".
std::string without_source(std::string_view text) {
  std::string errors;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("E   ")) errors.append(trim(line.substr(1))).push_back('\n');
  }
  return errors.empty() ? std::string(text) : errors;
}

}  // namespace

Diagnosis diagnose_test(const TestCase& test, std::span<const CauseRule> own_rules) {
  Diagnosis found = diagnose::diagnose_log(test.message + "\n" + without_source(test.text), own_rules);
  if (!found.is_known && !test.message.empty())
    found.evidence = one_line(split(trim(test.message), '\n').front(), 300);
  return found;
}

}  // namespace gauntlet::node
