#include "run/baseline.hpp"

#include "run/publish.hpp"

namespace gauntlet {

Baseline::Baseline(const RunOptions& options) : tolerance_percent_(parse_tolerance(options.tolerance)) {
  if (!options.baseline.empty()) record_ = read_results(options.baseline);
}

void Baseline::judge(RunRecord& record, ResultsFolder& folder) const {
  if (!record_) return;
  for (const Change& change : compare(*record_, record, tolerance_percent_).changes) {
    CellResult* result = change.cell ? &record.cells[*change.cell] : nullptr;
    if (!change.is_regression() || (result != nullptr && fails_the_run(result->outcome.status))) continue;
    if (change.kind == Change::Kind::slower && result != nullptr) {
      result->outcome.fail(Cause::too_slow, "against the baseline, " + change.sentence);
      folder.add_result(*result);
    } else {
      record.info.regressions.push_back(change.sentence);
    }
  }
}

}  // namespace gauntlet
