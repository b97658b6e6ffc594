#include "history/baseline.hpp"

#include "results/compare.hpp"
#include "verdict/judge.hpp"

namespace gauntlet::history {

std::vector<std::size_t> judge_against_baseline(const results::RunRecord& baseline,
                                                results::RunRecord& record, bool single_cells) {
  std::vector<std::size_t> changed;
  for (const results::Change& change :
       results::compare(baseline, record, record.info.settings.tolerance()).changes) {
    results::CellResult* result = change.cell ? &record.cells[*change.cell] : nullptr;
    if (!change.is_regression() || (result != nullptr && fails_the_run(result->outcome.status))) continue;
    if (change.kind == results::Change::Kind::slower && result != nullptr) {
      verdict::add_comparison(result->outcome,
                              {ProblemKind::slower_than_baseline, "against the baseline, " + change.sentence,
                               Cause::too_slow, "baseline"},
                              {});
      changed.push_back(*change.cell);
    } else if (result != nullptr || !single_cells) {
      record.info.regressions.push_back(change.sentence);
    }
  }
  return changed;
}

}  // namespace gauntlet::history
