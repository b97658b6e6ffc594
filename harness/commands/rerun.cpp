#include "commands/rerun.hpp"

#include <fmt/format.h>

#include "commands/gates.hpp"
#include "history/reading.hpp"

namespace gauntlet::commands {
namespace {

void check_can_make_up(const results::RunRecord& earlier, const RunOptions& options) {
  const auto refuse = [](std::string_view what, std::string_view remedy = "run the matrix again") {
    throw InputError(fmt::format("--rerun-failed cannot make up for {}; {}", what, remedy));
  };
  const bool starts_sharing =
      options.plan.selection.share_gpus && earlier.info.reproduce.find(" --share-gpus") == std::string::npos;
  for (const results::CellResult& result : earlier.cells) {
    if (results::is_shortfall(earlier.info, result)) refuse(result.cell.id);
    if (starts_sharing && result.outcome.status == Status::failed && result.gpu_use == GpuUse::held)
      refuse("a failure on GPUs of its own with a pass on a shared one", "leave out --share-gpus");
  }
  if (!earlier.has_ended && earlier.info.gates.contains(results::gate::baseline))
    refuse("a run that was killed before it met its baseline", "use --resume");
  if (!earlier.info.regressions.empty()) refuse("regressions against a baseline");
  if (!earlier.info.inventory.declared && !options.plan.inventory_file.empty())
    refuse("a real run with a rehearsal", "leave out --inventory");
  const std::string& shard = options.plan.selection.shard;
  if (!earlier.info.shard.empty() && !shard.empty() && shard != earlier.info.shard)
    refuse(fmt::format("shard {} with shard {}", earlier.info.shard, shard), "leave out --shard");
}

std::set<std::string> ids_to_rerun(const results::RunRecord& earlier) {
  const results::Verdict verdict = results::verdict_of(earlier);
  std::set<std::string> ids;
  std::set<std::string> wanting_kinds;
  std::set<std::string> measured_kinds;
  for (const results::CellResult& result : earlier.cells) {
    const bool is_wanting =
        (verdict.counts_against(result) && result.outcome.status != Status::unsupported) ||
        result.outcome.detail == results::quarantined_detail;
    if (is_wanting) ids.insert(result.cell.id);
    const bool is_outlier = result.outcome.detail == results::outlier_detail;
    if (!result.is_on_a_unit && !is_outlier) continue;
    if (is_wanting) wanting_kinds.insert(results::on_any_unit(result.cell).id);
    if (is_outlier || !result.outcome.metrics.empty())
      measured_kinds.insert(results::on_any_unit(result.cell).id);
  }
  if (ids.empty()) throw InputError("--rerun-failed: no cell failed in the earlier run");

  // A unit that measures is judged against its like, so they all run again.
  for (const results::CellResult& result : earlier.cells) {
    if (measured_kinds.empty() || result.outcome.places.empty()) continue;
    const std::string kind = results::on_any_unit(result.cell).id;
    if (wanting_kinds.contains(kind) && measured_kinds.contains(kind)) ids.insert(result.cell.id);
  }
  return ids;
}

}  // namespace

Rerun::Rerun(const RunOptions& options, Selector& selector) {
  if (options.rerun_failed.empty()) return;
  const results::RunRecord earlier = history::read_judged_results(options.rerun_failed);
  check_can_make_up(earlier, options);
  selector.narrow_to(ids_to_rerun(earlier), !earlier.info.shard.empty());
  check_gates_kept(earlier.info, gates_of(options));
  for (const results::CellResult& result : earlier.cells) {
    if (fails_the_run(result.outcome.status)) failed_.insert(result.cell.id);
  }
}

void Rerun::refuse_excuses(std::span<results::CellResult> cells) const {
  for (results::CellResult& result : cells) {
    if (failed_.contains(result.cell.id)) result.may_be_unavailable = false;
  }
}

}  // namespace gauntlet::commands
