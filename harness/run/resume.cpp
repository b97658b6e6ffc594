#include "run/resume.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "model/text.hpp"
#include "results/hardware.hpp"

namespace gauntlet {
namespace {

void check_gates_kept(const RunInfo& earlier, const std::map<std::string, std::string>& gates) {
  for (const auto& [option, value] : earlier.gates) {
    if (!gates.contains(option))
      throw InputError(fmt::format("the earlier run had {} {}; give that again", option, shell_quote(value)));
  }
}

void check_same_work(const RunInfo& earlier, const RunInfo& now) {
  const auto refuse = [](const std::string& why) {
    throw InputError(
        fmt::format("cannot resume: {}; run without --resume, which moves the earlier results aside", why));
  };
  for (const auto& [suite, digest] : earlier.suite_digests) {
    const auto same = now.suite_digests.find(suite);
    if (same == now.suite_digests.end())
      refuse(fmt::format("the earlier run had the suite '{}', and this one has not", suite));
    if (same->second != digest) refuse(fmt::format("the suite '{}' has changed", suite));
  }
  if (earlier.inventory.declared != now.inventory.declared)
    refuse("only one of the two runs is on a declared inventory");
  if (earlier.commit != now.commit)
    refuse(fmt::format("the earlier run was of commit '{}', and this is '{}'", earlier.commit, now.commit));
  if (earlier.shard != now.shard) refuse(fmt::format("the earlier run was of shard '{}'", earlier.shard));
  if (!now.labels.empty() && earlier.labels != now.labels) refuse("the earlier run had other labels");
  const Hardware then = hardware_of(earlier.inventory);
  const Hardware here = hardware_of(now.inventory);
  if (!then.has_gpus_of(here) || !then.has_drivers_of(here))
    refuse(fmt::format("the earlier run was on '{}', and this is on '{}'", then.text(), here.text()));
  check_gates_kept(earlier, now.gates);
  const auto repeats = now.gates.find("--repeat");
  if (repeats != now.gates.end() && std::ranges::count(earlier.gates, *repeats) == 0)
    refuse(fmt::format("the earlier run had not --repeat {}", repeats->second));
}

}  // namespace

void take_over(RunRecord earlier, RunRecord& record) {
  check_same_work(earlier.info, record.info);
  record.info.started = earlier.info.started;
  record.info.seconds = earlier.info.seconds;
  record.info.labels = earlier.info.labels;
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t at = 0; at < record.cells.size(); ++at) positions[record.cells[at].cell.id] = at;
  for (CellResult& result : earlier.cells) {
    const auto position = positions.find(result.cell.id);
    if (position == positions.end()) {
      // Narrowing the selection must neither lose a result nor hide a cell that never got one.
      record.cells.push_back(std::move(result));
    } else if (result.outcome.status != Status::cancelled) {
      record.cells[position->second].outcome = std::move(result.outcome);
    }
  }
}

std::set<std::string> ids_to_rerun(const RunRecord& earlier,
                                   const std::map<std::string, std::string>& gates) {
  const Verdict verdict = verdict_of(earlier);
  std::set<std::string> ids;
  std::set<std::string> kinds_with_outliers;
  for (const CellResult& result : earlier.cells) {
    if (!verdict.counts_against(result) || result.outcome.status == Status::unsupported) continue;
    if (result.cell.suite == "inventory" && earlier.info.gates.contains("--require-inventory"))
      throw InputError(
          fmt::format("--rerun-failed cannot make up for {}; run the matrix again", result.cell.id));
    ids.insert(result.cell.id);
    if (result.outcome.detail == outlier_detail) kinds_with_outliers.insert(on_any_unit(result.cell).id);
  }
  if (!earlier.info.regressions.empty())
    throw InputError(
        "--rerun-failed cannot make up for regressions against a baseline; run the matrix again");
  if (ids.empty()) throw InputError("--rerun-failed: no cell failed in the earlier run");
  check_gates_kept(earlier.info, gates);
  for (const CellResult& result : earlier.cells) {
    if (!kinds_with_outliers.empty() && kinds_with_outliers.contains(on_any_unit(result.cell).id))
      ids.insert(result.cell.id);
  }
  return ids;
}

}  // namespace gauntlet
