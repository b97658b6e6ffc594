#include "fleet/required_inventory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "fleet/stated_keys.hpp"
#include "model/text.hpp"
#include "schedule/planning/fitting.hpp"
#include "verdict/judge.hpp"

namespace gauntlet::fleet {
namespace {

enum class Lack { missing, lost, quarantined };

class InventoryCheck {
 public:
  explicit InventoryCheck(const results::RunRecord& record) : record_(record) {
    for (const results::CellResult& result : record.cells) {
      if (result.cell.suite == results::shortfall_suite) ids_.insert(result.cell.id);
      for (const Place& place : result.outcome.places) {
        for (const int gpu : place.quarantined) quarantined_.emplace(place.node, gpu);
      }
    }
  }

  void check_node(const NodeInventory& wanted, const NodeInventory* found) {
    if (found == nullptr) return add(wanted.name, Lack::missing, "the node is not part of the run");
    if (std::ranges::count(record_.info.lost_nodes, found->name) > 0)
      return add(found->name, Lack::lost, "the node stopped answering");
    if (const std::vector<std::string> lacks = what_node_lacks(wanted, *found); !lacks.empty())
      add(found->name, Lack::missing, join(lacks, "; "));
    matches_.clear();
    std::vector<const Gpu*> unclaimed;
    unclaimed.reserve(found->gpus.size());
    for (const Gpu& gpu : found->gpus) unclaimed.push_back(&gpu);
    std::vector<const Gpu*> unmatched;
    // A missing GPU shifts the indices of those after it, so the same index is only tried first.
    for (const Gpu& gpu : wanted.gpus) {
      if (!claim(gpu, *found, unclaimed, true)) unmatched.push_back(&gpu);
    }
    for (const Gpu* gpu : unmatched) {
      if (claim(*gpu, *found, unclaimed, false)) continue;
      add(fmt::format("{}/gpu{}", found->name, gpu->index), Lack::missing,
          fmt::format("{} lacks a required GPU: {} sm_{} {}{}", found->name, gpu->name, gpu->capability,
                      gpu->uuid, found->gpu_problem.empty() ? "" : "(" + found->gpu_problem + ")"));
    }
    for (const auto& [gpu, match] : matches_) {
      const std::string unit = fmt::format("{}/gpu{}", found->name, match->index);
      const std::vector<std::string> lacks = what_gpu_lacks(wanted, *gpu, *found, matches_);
      if (!match->faults.empty()) {
        add(unit, Lack::quarantined, "the GPU has a fault: " + join(match->faults, "; "));
      } else if (quarantined_.contains({found->name, match->index})) {
        add(unit, Lack::quarantined, "the GPU was quarantined");
      } else if (!lacks.empty()) {
        add(unit, Lack::missing, join(lacks, "; "));
      }
    }
  }

  std::vector<results::CellResult> take() && { return std::move(cells_); }

 private:
  bool claim(const Gpu& wanted, const NodeInventory& node, std::vector<const Gpu*>& unclaimed,
             bool by_index) {
    const auto match = std::ranges::find_if(unclaimed, [&](const Gpu* gpu) {
      return (!by_index || gpu->index == wanted.index) && gpu->capability == wanted.capability &&
             gpu->is_mig_slice == wanted.is_mig_slice &&
             schedule::is_place_for({.gpu = wanted.name}, node, *gpu) &&
             (wanted.uuid.empty() || wanted.uuid == gpu->uuid);
    });
    if (match == unclaimed.end()) return false;
    matches_[&wanted] = *match;
    unclaimed.erase(match);
    return true;
  }

  void add(const std::string& unit, Lack lack, std::string reason) {
    results::CellResult result{make_cell(results::shortfall_suite, {scalar_axis(unit_axis, unit)})};
    result.outcome = verdict::judge_without_running(
        {lack == Lack::missing ? ProblemKind::hardware_missing : ProblemKind::hardware_lost,
         std::move(reason), Cause::hardware_fault,
         lack == Lack::missing ? "missing"
         : lack == Lack::lost  ? "lost"
                               : "quarantined"});
    if (ids_.insert(result.cell.id).second) cells_.push_back(std::move(result));
  }

  const results::RunRecord& record_;
  std::set<std::string> ids_;
  std::set<std::pair<std::string, int>> quarantined_;
  GpuMatches matches_;  // on the node that is being checked
  std::vector<results::CellResult> cells_;
};

}  // namespace

std::vector<results::CellResult> inventory_shortfalls(const Inventory& required,
                                                      const results::RunRecord& record) {
  const std::vector<NodeInventory>& nodes = record.info.inventory.nodes;
  const NodesByName named = record.info.inventory.by_name();
  const bool by_name = std::ranges::any_of(
      required.nodes, [&](const NodeInventory& wanted) { return named.contains(wanted.name); });
  InventoryCheck check(record);
  for (std::size_t at = 0; at < required.nodes.size(); ++at) {
    const NodeInventory& wanted = required.nodes[at];
    const NodeInventory* found = !by_name && at < nodes.size() ? &nodes[at] : nullptr;
    check.check_node(wanted, named.contains(wanted.name) ? named.at(wanted.name) : found);
  }
  return std::move(check).take();
}

}  // namespace gauntlet::fleet
