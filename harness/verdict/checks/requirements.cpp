// A suite's `require` rules.

#include <fmt/format.h>

#include <unordered_set>

#include "model/text.hpp"
#include "verdict/checks/checks.hpp"

namespace gauntlet::verdict {
namespace {

std::string size_text(const std::map<std::string, std::string>& labels) {
  return labels.contains("size") ? fmt::format(" at {} bytes", labels.at("size")) : "";
}

// A run that broke off has that as its problem, and not the metrics that it never came to.
bool could_measure(const Evidence& evidence) {
  return !has_broken_off(evidence) && !declined_to_test(evidence);
}

// False if the cell has no such metric.
bool check_bounds(const Requirement& rule, const std::vector<Metric>& metrics, Problems& problems) {
  bool was_measured = false;
  for (const Metric& metric : metrics) {
    if (metric.name != rule.metric || !std::ranges::includes(metric.labels, rule.labels)) continue;
    was_measured = true;
    // Written so that a value that is not a number meets no bound.
    const bool is_low = rule.least && !(metric.value >= *rule.least);
    const bool is_high = rule.most && !(metric.value <= *rule.most);
    if (!is_low && !is_high) continue;
    problems.push_back({ProblemKind::too_slow,
                        fmt::format("{}{} is {:.4g} {}, where the suite requires at {} {:g}", metric.name,
                                    size_text(metric.labels), metric.value, metric.unit,
                                    is_low ? "least" : "most", is_low ? *rule.least : *rule.most),
                        Cause::too_slow});
  }
  return was_measured;
}

// A test that each rank reports counts once, and not at all if one of them failed it.
std::size_t count_passed(const TestList& tests, const std::string& glob) {
  std::unordered_set<std::uint64_t> passed;
  tests.for_each([&](const TestCase& test) {
    if (test.result != TestCase::Result::passed) return;
    if (const std::string id = test.id(); matches_glob(glob, id)) passed.insert(stable_hash(id));
  });
  tests.for_each_failure([&](const TestCase& test) { passed.erase(stable_hash(test.id())); });
  return passed.size();
}

}  // namespace

void check_requirements(const Job& job, std::span<const Evidence> parts, const Outcome& merged,
                        Problems& problems) {
  if (!std::ranges::all_of(parts, ran_to_its_end)) return;

  for (const TestRequirement& rule : job.suite->test_requirements) {
    if (!applies_to(rule, job)) continue;
    const std::size_t passed = count_passed(merged.tests, rule.tests);
    if (passed >= static_cast<std::size_t>(rule.min_passed)) continue;
    problems.push_back(
        {ProblemKind::too_few_passed,
         fmt::format("{}{} passed, where the suite requires at least {}", counted(passed, "test"),
                     rule.tests == "*" ? "" : " matching " + rule.tests, rule.min_passed),
         Cause::test_failure, "too-few-passed"});
  }

  const bool should_measure = std::ranges::all_of(parts, could_measure);
  for (const Requirement& rule : job.suite->requirements) {
    if (!applies_to(rule, job)) continue;
    if (merged.shared_gpu) {
      if (should_measure)
        problems.push_back(
            {ProblemKind::not_available, "its required speed cannot be judged on a shared GPU"});
    } else if (!check_bounds(rule, merged.metrics, problems) && should_measure) {
      problems.push_back(
          {ProblemKind::metric_missing,
           fmt::format("the suite requires {}{}, which the cell did not measure{}", rule.metric,
                       size_text(rule.labels), job.needs->kernel ? "; check `iterations` and `sizes`" : "")});
    }
  }
}

}  // namespace gauntlet::verdict
