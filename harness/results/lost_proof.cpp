#include "results/lost_proof.hpp"

#include <fmt/format.h>

#include "model/libraries.hpp"
#include "model/text.hpp"

namespace gauntlet::results {
namespace {

// Those that it held or, for a cell with no GPU axis, those of its node.
std::size_t gpus_within_reach(const Sample& sample) {
  const std::vector<NodeInventory>& nodes = sample.run->inventory.nodes;
  std::size_t gpus = 0;
  for (const Place& place : sample.outcome().places) {
    if (sample.result->gpu_use != GpuUse::inherited) {
      gpus += place.gpus.size();
    } else if (const auto node = std::ranges::find(nodes, place.node, &NodeInventory::name);
               node != nodes.end()) {
      gpus += node->gpus.size();
    }
  }
  return gpus;
}

// This is all that shows a fall-back to the CPU in a cell that needs no proof.
std::string lost_gpus(const Sample& then, const Sample& now) {
  const std::size_t before = gpus_used(then.outcome());
  const std::size_t used = gpus_used(now.outcome());
  if (used >= before) return {};
  // A smaller node is other hardware. But a pass without any GPU is another test, wherever it ran.
  if (used > 0 && used == gpus_within_reach(now)) return {};
  return fmt::format("used {} and now passes with {}", counted(before, "GPU"),
                     used == 0 ? "none" : std::to_string(used));
}

}  // namespace

std::string lost_proof(const Sample& then, const Sample& now) {
  if (has_proof(then.outcome()) && passed_without_proof(*now.run, *now.result)) {
    if (waives_proof(now.outcome())) return "now passes without proof, as its suite has proof: none";
    if (was_not_watched(*now.run, *now.result)) return "now passes without proof that it used its GPUs";
    std::vector<std::string_view> lost;
    for (const auto& [key, value] : now.outcome().declared) {
      if (!then.outcome().declared.contains(key)) lost.push_back(key);
    }
    if (!lost.empty()) return "now passes without proof of its " + join(lost, " and ");
  }
  // The tests that use the other GPUs may have been left out.
  return now.outcome().is_partial() ? "" : lost_gpus(then, now);
}

}  // namespace gauntlet::results
