#include "report/tables/marks.hpp"

#include <fmt/format.h>

#include <ranges>

#include "model/text.hpp"
#include "report/cell_text.hpp"

namespace gauntlet::report {

Mark mark_of(const results::RunInfo& info, const results::CellResult& result) {
  const Outcome& outcome = result.outcome;
  if (results::needs_newer_driver(outcome)) return Mark::old_driver;
  if (fails_the_run(outcome.status)) return Mark::failed;
  if (outcome.status == Status::xfailed) return Mark::known_failure;
  if (outcome.status == Status::unsupported) return Mark::unsupported;
  if (!was_tested(outcome.status)) return Mark::not_tested;
  if (result.disputed) return Mark::disputed;
  if (outcome.status == Status::flaky) return Mark::flaky;
  return outcome.is_partial() ? Mark::some_tests : mark_of_passed_tests(info, result);
}

Mark mark_of_passed_tests(const results::RunInfo& info, const results::CellResult& result) {
  if (!result.outcome.vouches_for_its_tests()) return Mark::unproved;
  if (result.gpu_use == GpuUse::hidden) return result.is_kernel ? Mark::compiled : Mark::no_gpu;
  if (info.inventory.declared) return Mark::rehearsed;
  if (results::lacks_proof(info, result)) return Mark::unproved;
  return result.outcome.shared_gpu ? Mark::shared_gpu : Mark::passed;
}

Mark mark_of(const TestCase& test, Mark of_a_pass) {
  if (test.is_failure()) return test.excuse == Excuse::expect ? Mark::known_failure : Mark::failed;
  if (test.result == TestCase::Result::not_run) return Mark::not_tested;
  if (test.result == TestCase::Result::skipped) return Mark::skipped;
  return test.excuse == Excuse::retry ? Mark::flaky : of_a_pass;
}

std::string footnote_of(const results::RunInfo& info, const results::CellResult& result) {
  const Outcome& outcome = result.outcome;
  std::vector<std::string> parts;
  if (outcome.status != Status::passed)
    parts.push_back(results::status_text(outcome) + ": " + one_line(outcome.reason, 300));
  if (result.disputed) parts.emplace_back("another run on the same hardware had another result");
  if (std::string caveat = caveat_text(info, result); !caveat.empty()) parts.push_back(std::move(caveat));
  if (!was_tested(outcome.status) || info.inventory.declared) return join(parts, "; ");
  if (!outcome.declared.empty())
    parts.push_back("declared, not observed: " + join(outcome.declared | std::views::keys));
  return join(parts, "; ");
}

// page/table.js names an entry by the same rule, since the page makes its tables itself.
std::string entry_text(const MarkCounts& counts) {
  const MarkStyle* gravest = nullptr;
  bool some_work = false;
  std::size_t total = 0;
  std::vector<std::string> parts;
  for (std::size_t mark = 0; mark < counts.size(); ++mark) {
    if (counts[mark] == 0) continue;
    if (gravest == nullptr) gravest = &mark_styles[mark];
    some_work = some_work || mark_styles[mark].works;
    total += counts[mark];
    parts.push_back(fmt::format("{} {}", counts[mark], mark_styles[mark].word));
  }
  if (gravest == nullptr) return {};
  const bool has_unsupported = counts[static_cast<std::size_t>(Mark::unsupported)] > 0;
  return fmt::format("{} {}{} ({})", gravest->symbol,
                     some_work && !gravest->partly.empty() ? gravest->partly : gravest->word,
                     gravest->works && has_unsupported ? where_supported : "",
                     parts.size() == 1 ? std::to_string(total) : join(parts));
}

}  // namespace gauntlet::report
