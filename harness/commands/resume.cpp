#include "commands/resume.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "commands/gates.hpp"
#include "fleet/required_inventory.hpp"
#include "model/text.hpp"
#include "results/hardware.hpp"

namespace gauntlet::commands {
namespace {

[[noreturn]] void refuse_resuming(const std::string& why) {
  throw InputError(
      fmt::format("cannot resume: {}; run without --resume, which moves the earlier results aside", why));
}

// A GPU that has come or gone shifts the indices, and a unit's name would then stand for another card.
void check_same_units(const Inventory& earlier, const Inventory& now) {
  const auto card = [](const Gpu& gpu) { return std::tie(gpu.index, gpu.name, gpu.uuid); };
  const NodesByName nodes = now.by_name();
  for (const NodeInventory& then : earlier.nodes) {
    const auto same = nodes.find(then.name);
    if (same != nodes.end() && (!std::ranges::equal(then.gpus, same->second->gpus, {}, card, card) ||
                                then.gpu_problem != same->second->gpu_problem))
      refuse_resuming(fmt::format("the GPUs of {} have changed", then.name));
  }
}

void check_same_work(const results::RunInfo& earlier, const results::RunInfo& now) {
  for (const auto& [suite, digest] : earlier.suite_digests) {
    const auto same = now.suite_digests.find(suite);
    if (same == now.suite_digests.end())
      refuse_resuming(fmt::format("the earlier run had the suite '{}', and this one has not", suite));
    if (same->second != digest) refuse_resuming(fmt::format("the suite '{}' has changed", suite));
  }
  if (earlier.inventory.declared != now.inventory.declared)
    refuse_resuming("only one of the two runs is on a declared inventory");
  if (earlier.commit != now.commit)
    refuse_resuming(
        fmt::format("the earlier run was of commit '{}', and this is '{}'", earlier.commit, now.commit));
  if (earlier.shard != now.shard)
    refuse_resuming(fmt::format("the earlier run was of shard '{}'", earlier.shard));
  if (!now.labels.empty() && earlier.labels != now.labels)
    refuse_resuming("the earlier run had other labels");
  const results::Hardware then = results::hardware_of(earlier.inventory);
  const results::Hardware here = results::hardware_of(now.inventory);
  if (!then.has_gpus_of(here) || !then.has_drivers_of(here))
    refuse_resuming(
        fmt::format("the earlier run was on '{}', and this is on '{}'", then.text(), here.text()));
  check_gates_kept(earlier, now.gates);
  const auto repeats = now.gates.find(results::gate::repeat);
  if (repeats != now.gates.end() && std::ranges::count(earlier.gates, *repeats) == 0)
    refuse_resuming(fmt::format("the earlier run had not --repeat {}", repeats->second));
}

}  // namespace

void take_over(results::RunRecord earlier, results::RunRecord& record) {
  check_same_work(earlier.info, record.info);
  if (std::ranges::any_of(record.cells, &results::CellResult::is_on_a_unit))
    check_same_units(earlier.info.inventory, record.info.inventory);
  record.info.started = earlier.info.started;
  record.info.seconds = earlier.info.seconds;
  record.info.labels = earlier.info.labels;
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t at = 0; at < record.cells.size(); ++at) positions[record.cells[at].cell.id] = at;
  for (results::CellResult& result : earlier.cells) {
    const auto position = positions.find(result.cell.id);
    if (position == positions.end() && results::is_shortfall(earlier.info, result)) {
      // A node that was only lost for a while took its share, and what it left undone is `cancelled`.
      if (result.outcome.detail == fleet::missing_detail)
        refuse_resuming(result.cell.id + " was missing, so what passed then did not test it");
    } else if (position == positions.end()) {
      // Narrowing the selection must neither lose a result nor hide a cell that never got one.
      record.cells.push_back(std::move(result));
    } else if (result.outcome.status != Status::cancelled) {
      record.cells[position->second].outcome = std::move(result.outcome);
    }
  }
}

}  // namespace gauntlet::commands
