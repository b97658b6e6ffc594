#include "report/terminal/github.hpp"

#include <fmt/format.h>

#include <set>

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

std::string property_value(std::string_view text, std::size_t limit) {
  return percent_encoded(one_line(text, limit), "%:,");
}

class Annotations {
 public:
  Annotations(std::string_view level, const WorkspacePath& path_of) : level_(level), path_of_(path_of) {}

  bool has_room() const { return count_ < most_annotations; }

  void add(std::string_view title, std::string_view message, const std::string& place = {}) {
    if (!has_room()) return;
    ++count_;
    places_.insert(place);
    text += fmt::format("::{} {}title={}::{}\n", level_, place, property_value(title, 200),
                        percent_encoded(trim(message), "%\n"));
  }

  void add_finding(const Finding& finding) {
    add(finding_title(finding), finding.text + "\n" + join(finding_details(finding), "\n"),
        place_of(finding.file, finding.line));
  }

  // It goes on a line of code that has no annotation yet, if one of its first failed tests points to one.
  void add_cell(const results::RunRecord& record, const results::CellResult& result) {
    if (!has_room()) return;
    constexpr int most_tried = 100;
    std::string place;
    std::string message;
    int tried = 0;
    result.outcome.tests.for_each_failure([&](const TestCase& test) {
      if (!place.empty() || test.excuse != Excuse::none || ++tried > most_tried) return;
      const std::string its_place = place_of(test.file, test.line);
      if (its_place.empty() || places_.contains(its_place)) return;
      place = its_place;
      message = one_line(test.name + ": " + test.message) + "\n";
    });
    add(results::status_text(result.outcome) + " " + result.cell.id,
        message + one_line(result.outcome.reason) + "\n" + fact_lines(record, result), place);
  }

  std::string text;

 private:
  // "file=a.py,line=3,", or "".
  std::string place_of(const std::string& file, int line) const {
    const std::string path = file.empty() ? "" : path_of_(file);
    if (path.empty()) return {};
    return fmt::format("file={},{}", property_value(path, 2000),
                       line > 0 ? fmt::format("line={},", line) : "");
  }

  std::string_view level_;
  const WorkspacePath& path_of_;
  std::set<std::string> places_;
  std::size_t count_ = 0;
};

}  // namespace

std::string github_annotations(const results::RunRecord& record, const WorkspacePath& path_of) {
  const results::Verdict verdict = results::verdict_of(record);
  Annotations errors("error", path_of);
  Annotations warnings("warning", path_of);
  if (verdict.exit_code != 0) errors.add("Gauntlet: " + verdict_text(verdict), counts_text(verdict));
  if (verdict.regressions > 0)
    errors.add(counted(verdict.regressions, "regression"),
               results::first_few(record.info.regressions, "\n", most_annotations));
  for (const Finding& finding : record.findings) errors.add_finding(finding);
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
