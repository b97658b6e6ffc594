#include "schedule/impossible.hpp"

#include "compat/nccl_rules.hpp"
#include "compat/targets.hpp"
#include "model/activation.hpp"

namespace gauntlet {
namespace {

bool some_compiler_builds(const Job& job, const Inventory& inventory) {
  if (job.suite->bundled_toolkit) return false;
  const std::string activation = shared_activation(job).key();
  return std::ranges::any_of(inventory.nodes, [&](const NodeInventory& node) {
    return std::ranges::any_of(node.software_under(activation).toolkits, [&](const Toolkit& toolkit) {
      return !toolkit.capabilities.empty() && toolkit.version.starts_with(job.needs.cuda) &&
             compat::why_cannot_build(toolkit, *job.needs.arch).empty();
    });
  });
}

// An impossibility that discovery brought about is this cluster's doing, and must not leave a gate green.
std::optional<Obstacle> obstacle_if(std::string why, bool discovered = false) {
  if (why.empty()) return std::nullopt;
  return Obstacle{discovered ? Status::unavailable : Status::unsupported, std::move(why)};
}

std::optional<Obstacle> target_obstacle(const Job& job, const Inventory& inventory) {
  const Needs& needs = job.needs;
  const int named_gpu =
      needs.gpu.starts_with("sm_") ? Target::parse(needs.gpu).value_or(Target{}).capability : 0;
  if (needs.arch) {
    std::string why = compat::why_cannot_build(needs.cuda, *needs.arch);
    if (!why.empty() && !some_compiler_builds(job, inventory)) {
      return obstacle_if(std::move(why), needs.each_cuda || needs.each_arch);
    }
    if (named_gpu != 0) {
      why = compat::why_cannot_run(*needs.arch, named_gpu);
      if (!why.empty()) return obstacle_if(std::move(why), needs.each_arch);
    }
  }
  if (named_gpu != 0) return obstacle_if(compat::why_gpu_is_too_old(needs, named_gpu));
  if (!needs.arch || needs.arch->ptx || !needs.gpu.empty()) return std::nullopt;
  return obstacle_if(compat::why_gpu_is_too_old(needs, needs.arch->capability), needs.each_arch);
}

}  // namespace

std::optional<Obstacle> obstacle_anywhere(const Job& job, const Inventory& inventory, bool share_gpus) {
  const Needs& needs = job.needs;
  if (auto obstacle = obstacle_if(needs.contradiction)) return obstacle;
  if (auto obstacle = obstacle_if(compat::why_nccl_cannot(needs))) return obstacle;
  if (needs.devices > 0 && needs.nodes > 0) {
    const compat::RankLayout layout{needs.nodes, needs.devices / needs.nodes, share_gpus};
    if (auto obstacle = obstacle_if(compat::why_nccl_cannot(needs, layout))) return obstacle;
  }
  if (auto obstacle = obstacle_if(compat::why_nccl_is_too_old(needs, needs.nccl), needs.each_nccl))
    return obstacle;
  return target_obstacle(job, inventory);
}

}  // namespace gauntlet
