#include "report/terminal/github.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "report/cell_text.hpp"
#include "report/run_text.hpp"

namespace gauntlet::report {
namespace {

// GitHub shows ten errors and ten warnings for each step.
constexpr std::size_t most_annotations = 10;

std::string percent_encoded(std::string_view text, std::string_view special) {
  std::string encoded;
  for (const char byte : terminal_text(shortened(text, 4000))) {
    encoded +=
        special.find(byte) == std::string_view::npos ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

class Annotations {
 public:
  explicit Annotations(std::string_view level) : level_(level) {}

  bool has_room() const { return count_ < most_annotations; }

  void add(std::string_view title, std::string_view message) {
    if (!has_room()) return;
    ++count_;
    text += fmt::format("::{} title={}::{}\n", level_, percent_encoded(one_line(title, 200), "%:,"),
                        percent_encoded(trim(message), "%\n"));
  }

  void add_cell(const results::RunRecord& record, const results::CellResult& result) {
    if (!has_room()) return;
    add(results::status_text(result.outcome) + " " + result.cell.id,
        one_line(result.outcome.reason) + "\n" + fact_lines(record, result));
  }

  std::string text;

 private:
  std::string_view level_;
  std::size_t count_ = 0;
};

}  // namespace

std::string github_annotations(const results::RunRecord& record) {
  const results::Verdict verdict = results::verdict_of(record);
  Annotations errors("error");
  Annotations warnings("warning");
  if (verdict.exit_code != 0) errors.add("Gauntlet: " + verdict_text(verdict), counts_text(verdict));
  for (const Finding& finding : record.findings)
    errors.add(finding_title(finding), finding.text + "\n" + join(finding_details(finding), "\n"));
  if (verdict.regressions > 0)
    errors.add(counted(verdict.regressions, "regression"),
               results::first_few(record.info.regressions, "\n", most_annotations));
  if (const auto caveats = run_caveats(record); !caveats.empty())
    warnings.add("Limits of this run", join(caveats, "\n"));
  if (const auto never = values_that_never_ran(record); !never.empty())
    warnings.add("Values that never ran", join(never, "\n"));
  for (const results::CellResult& result : record.cells) {
    if (fails_the_run(result.outcome.status)) errors.add_cell(record, result);
    if (result.outcome.status == Status::flaky) warnings.add_cell(record, result);
  }
  return errors.text + warnings.text;
}

}  // namespace gauntlet::report
