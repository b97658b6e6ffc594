#include "matrix/expand/feasibility.hpp"

#include <set>

#include "compat/impossibility.hpp"
#include "matrix/expand/axis_meanings.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

struct MeaningfulKey {
  const BlockRows::Key* key;
  std::string name;                   // in lower case
  std::vector<AxisEffect> effects{};  // of each value; empty where it can't be parsed
};

std::vector<MeaningfulKey> meaningful_keys(const BlockRows& rows, bool in_kernel_suite) {
  std::vector<MeaningfulKey> found;
  for (const BlockRows::Key& key : rows.keys()) {
    MeaningfulKey meaningful{&key, lower_case(key.name)};
    for (const auto& value : key.values) {
      try {
        meaningful.effects.push_back(effect_of(*value, in_kernel_suite));
      } catch (const InputError&) {
        meaningful.effects.emplace_back();
      }
    }
    if (std::ranges::any_of(meaningful.effects, [](const AxisEffect& effect) { return effect != nullptr; }))
      found.push_back(std::move(meaningful));
  }
  return found;
}

// An axis whose value is not known must rule nothing out. For most, leaving it out does that.
void assume_the_best(const std::set<std::string_view>& unknown, Request& request) {
  if (unknown.contains("cuda")) request.needs.each_cuda = true;
  if (unknown.contains("gpu")) request.needs.arch.reset();
  if (unknown.contains("nodes")) request.needs.nodes = all_found;
  if (unknown.contains("devices") || (unknown.contains("nodes") && !request.devices))
    request.devices = all_found;
}

// A missing `devices` is an error for the commands that make jobs, and must not hide the cell from them.
Needs settle_leniently(Request request) {
  if (!request.devices && request.choice_axis != nullptr) request.devices = all_found;
  try {
    return settle(request);
  } catch (const InputError&) {
    request.devices = all_found;
    return settle(std::move(request));
  }
}

bool is_unsupported(const std::vector<MeaningfulKey>& keys, const covering::Row& row, bool share_gpus) {
  Request request;
  std::set<std::string_view> unknown;
  for (const auto& [key, name, effects] : keys) {
    const bool is_decided = key->is_decided(row);
    const int choice = is_decided ? key->choice(row) : covering::unset;
    if (choice != covering::unset && effects[choice]) {
      effects[choice](request);
    } else if (!is_decided || choice != covering::unset) {
      unknown.insert(name);
    }
  }
  assume_the_best(unknown, request);
  const auto found = compat::find_impossibility(settle_leniently(std::move(request)), share_gpus);
  return found && !found->is_discovered;
}

}  // namespace

covering::RowCheck feasibility_check(const BlockRows& rows, const Suite& suite, bool share_gpus) {
  std::vector<MeaningfulKey> keys = meaningful_keys(rows, !suite.run);
  if (!suite.run && std::ranges::count(keys, "kernel", &MeaningfulKey::name) == 0) keys.clear();
  std::vector<int> axes;
  for (const MeaningfulKey& meaningful : keys) merge_axes(meaningful.key->axes, axes);
  return {std::move(axes), [keys = std::move(keys), share_gpus](const covering::Row& row) {
            return is_unsupported(keys, row, share_gpus);
          }};
}

}  // namespace gauntlet::matrix
