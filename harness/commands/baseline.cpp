#include "commands/baseline.hpp"

#include <algorithm>

#include "commands/reporting.hpp"
#include "history/reading.hpp"
#include "model/condition.hpp"

namespace gauntlet::commands {
namespace {

bool names_single_cells(const RunOptions& options) {
  const Selection& selection = options.plan.selection;
  const auto is_id = [](const std::string& text) { return Condition::parse(text).is_cell_id(); };
  return !options.rerun_failed.empty() ||
         (!selection.only.empty() && std::ranges::all_of(selection.only, is_id));
}

}  // namespace

Baseline::Baseline(const RunOptions& options)
    : tolerance_percent_(parse_tolerance(options.tolerance)),
      runs_single_cells_(names_single_cells(options)) {
  if (!options.baseline.empty()) record_ = history::read_reference_results(options.baseline);
}

void Baseline::judge(results::RunRecord& record, history::ResultsFolder& folder) const {
  if (!record_) return;
  for (const results::Change& change : results::compare(*record_, record, tolerance_percent_).changes) {
    results::CellResult* result = change.cell ? &record.cells[*change.cell] : nullptr;
    if (!change.is_regression() || (result != nullptr && fails_the_run(result->outcome.status))) continue;
    if (change.kind == results::Change::Kind::slower && result != nullptr) {
      result->outcome.fail(Cause::too_slow, "against the baseline, " + change.sentence,
                           results::baseline_detail);
      folder.add_result(*result);
    } else if (result != nullptr || !runs_single_cells_) {
      record.info.regressions.push_back(change.sentence);
    }
  }
}

}  // namespace gauntlet::commands
