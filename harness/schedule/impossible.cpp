#include "schedule/impossible.hpp"

#include "compat/impossibility.hpp"
#include "compat/targets.hpp"
#include "model/activation.hpp"

namespace gauntlet {
namespace {

bool some_compiler_builds(const Job& job, const Inventory& inventory) {
  if (job.suite->bundled_toolkit) return false;
  const std::string activation = shared_activation(job).key();
  return std::ranges::any_of(inventory.nodes, [&](const NodeInventory& node) {
    return std::ranges::any_of(node.software_under(activation).toolkits, [&](const Toolkit& toolkit) {
      return !toolkit.capabilities.empty() && toolkit.version.starts_with(job.needs->cuda) &&
             compat::why_cannot_build(toolkit, *job.needs->arch).empty();
    });
  });
}

}  // namespace

std::optional<Obstacle> obstacle_anywhere(const Job& job, const Inventory& inventory, bool share_gpus) {
  auto found = compat::find_impossibility(*job.needs, share_gpus,
                                          [&] { return some_compiler_builds(job, inventory); });
  if (!found) return std::nullopt;
  // An impossibility that discovery brought about is this cluster's doing, and must not leave a gate green.
  return Obstacle{found->is_discovered ? Status::unavailable : Status::unsupported, std::move(found->why)};
}

}  // namespace gauntlet
