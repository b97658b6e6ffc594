#include "schedule/stack_choice.hpp"

#include <fmt/format.h>

#include <set>

#include "compat/drivers.hpp"
#include "compat/nccl_rules.hpp"
#include "compat/nccl_settings.hpp"
#include "compat/targets.hpp"
#include "model/text.hpp"

namespace gauntlet::schedule {
namespace {

using Stage = Mismatch::Stage;

// The positions of the entries that match, in the order in which to try them.
template <typename Entry>
std::vector<int> candidates(const std::vector<Entry>& entries, const Version& wanted) {
  std::vector<int> found;
  for (int at = 0; at < std::ssize(entries); ++at) {
    if (entries[at].version.starts_with(wanted)) found.push_back(at);
  }
  if (wanted.empty()) return found;
  std::ranges::stable_sort(found, std::greater{},
                           [&](int at) -> const Version& { return entries[at].version; });
  return found;
}

template <typename Entry>
Obstacle not_found(std::string_view what, std::string_view option, const Version& wanted,
                   const std::vector<Entry>& entries, const NodeInventory& node) {
  std::set<Version> versions;
  for (const Entry& entry : entries) versions.insert(entry.version);
  std::vector<std::string> names;
  for (const Version& version : versions) {
    if (!version.empty()) names.push_back(version.text());
  }
  return {.reason = fmt::format(
              "no {}{}{} was found ({} has {}); add its folder to GAUNTLET_TOOLKITS, or run: "
              "gauntlet toolkit install {}{}",
              what, wanted.empty() ? "" : " ", wanted.text(), node.name, names.empty() ? "none" : join(names),
              option, wanted.empty() ? "VERSION" : wanted.text())};
}

// With neither `arch` nor a GPU, `compile` builds for the oldest target of today's toolkits.
Target default_target(const Toolkit& toolkit) {
  Target target{.capability = 75};
  while (!compat::why_cannot_build(toolkit, target).empty() && target.capability < 999) ++target.capability;
  return target;
}

std::optional<Target> choose_target(const StackQuery& query, const Toolkit& toolkit, Mismatch& mismatch) {
  const Needs& needs = *query.job.needs;
  if (!needs.arch && query.capability == 0) return default_target(toolkit);
  const Target wanted = needs.arch.value_or(Target{.capability = query.capability});
  const std::string why = compat::why_cannot_build(toolkit, wanted);
  if (why.empty()) return wanted;
  if (!needs.arch) {
    if (const auto older = compat::native_target(toolkit, query.capability)) return older;
  }
  const bool named_both = needs.arch && needs.cuda.size() >= 2 && !needs.each_cuda && !needs.each_arch;
  mismatch.note(Stage::target, {named_both ? ProblemKind::impossible : ProblemKind::not_available,
                                fmt::format("{}, and this is CUDA {}", why, toolkit.version.text())});
  return std::nullopt;
}

bool can_supply_worker(const Toolkit& toolkit, const Target& target, bool declared, Mismatch& mismatch) {
  std::string why;
  if (toolkit.version < Version{12}) {
    why = fmt::format("built-in kernels need CUDA 12.0 or newer, not {}", toolkit.version.text());
  } else if (!declared && toolkit.nvcc.empty() &&
             std::ranges::count(toolkit.cached_targets, target.text()) == 0) {
    why = fmt::format(
        "CUDA {} has no nvcc here, and the cache has no worker for {}; run gauntlet build where it has",
        toolkit.version.text(), target.text());
  }
  if (!why.empty()) mismatch.note(Stage::target, {.reason = why});
  return why.empty();
}

bool try_toolkit(const StackQuery& query, const Toolkit& toolkit, Stack& stack, Mismatch& mismatch) {
  const Needs& needs = *query.job.needs;
  const auto target = choose_target(query, toolkit, mismatch);
  if (!target) return false;
  const std::string too_old =
      query.capability == 0 ? "" : compat::why_driver_is_too_old(query.node, toolkit.version, target->ptx);
  if (!too_old.empty() && toolkit.compat_folder.empty()) {
    mismatch.note(Stage::old_driver, {ProblemKind::driver_too_old, too_old});
    return false;
  }
  if (needs.kernel && !can_supply_worker(toolkit, *target, query.declared, mismatch)) return false;
  stack.uses_compat_driver = !too_old.empty();
  if (needs.kernel) stack.target = target;
  return true;
}

bool choose_toolkit(const StackQuery& query, const Software& software, Stack& stack, Mismatch& mismatch) {
  const Needs& needs = *query.job.needs;
  if (!needs.kernel && needs.cuda.empty()) return true;
  if (query.job.suite->bundled_toolkit) return try_toolkit(query, {.version = needs.cuda}, stack, mismatch);
  for (const int at : candidates(software.toolkits, needs.cuda)) {
    const Toolkit& toolkit = software.toolkits[at];
    const bool only_cached = toolkit.root.empty() && !query.declared;
    if ((only_cached && !needs.kernel) || !try_toolkit(query, toolkit, stack, mismatch)) continue;
    stack.toolkit = at;
    return true;
  }
  mismatch.note(Stage::toolkit, not_found("CUDA toolkit", "", needs.cuda, software.toolkits, query.node));
  return false;
}

std::string why_nccl_does_not_serve(const StackQuery& query, const Stack& stack, const NcclLibrary& nccl) {
  const Needs& needs = *query.job.needs;
  if (std::string why = compat::why_nccl_is_too_old(needs, nccl.version); !why.empty()) return why;
  if (query.capability != 0 && !stack.uses_compat_driver) {
    const std::string why = compat::why_driver_is_too_old(query.node, nccl.cuda, false);
    if (!why.empty()) return fmt::format("NCCL {} was built with a newer CUDA: {}", nccl.version.text(), why);
  }
  if (!needs.kernel || !query.shared_gpu || compat::allows_ranks_on_one_gpu(nccl.version)) return {};
  const bool within_host = needs.choice.transport == "p2p" || needs.choice.transport == "shm";
  if (!within_host && needs.kernel->layout == "process") return {};
  return fmt::format("{} on a shared GPU needs NCCL 2.30.3 or newer, not {}",
                     within_host ? needs.choice.transport : "layout: thread", nccl.version.text());
}

bool choose_nccl(const StackQuery& query, const Software& software, Stack& stack, Mismatch& mismatch) {
  const Needs& needs = *query.job.needs;
  if (needs.nccl.empty() && (!needs.kernel || needs.kernel->collective.empty())) return true;
  for (const int at : candidates(software.nccls, needs.nccl)) {
    const std::string why = why_nccl_does_not_serve(query, stack, software.nccls[at]);
    if (why.empty()) {
      stack.nccl = at;
      return true;
    }
    mismatch.note(Stage::nccl, {.reason = why});
  }
  mismatch.note(Stage::nccl, not_found("NCCL", "--nccl ", needs.nccl, software.nccls, query.node));
  return false;
}

}  // namespace

std::optional<Stack> choose_stack(const StackQuery& query, Mismatch& mismatch) {
  const Software& software = query.node.software_under(query.activation);
  if (!software.activation_error.empty()) {
    mismatch.note(Stage::activation, {ProblemKind::harness_error, software.activation_error});
    return std::nullopt;
  }
  Stack stack{.activation = query.activation};
  if (!choose_toolkit(query, software, stack, mismatch) || !choose_nccl(query, software, stack, mismatch)) {
    return std::nullopt;
  }
  return stack;
}

}  // namespace gauntlet::schedule
