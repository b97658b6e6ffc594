#include "run/resume.hpp"

#include <fmt/format.h>

#include <unordered_map>

namespace gauntlet {
namespace {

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

}  // namespace gauntlet
