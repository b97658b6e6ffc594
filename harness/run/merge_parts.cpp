#include "run/merge_parts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"

namespace gauntlet {
namespace {

// When one part goes wrong, the others lose their peer, time out or are stopped. The least of these
// numbers marks the origin.
int remoteness(const Outcome& part) {
  if (part.cause == Cause::hardware_fault) return -1;
  if (part.status == Status::error) return 1;
  if (part.status == Status::unavailable || part.status == Status::unsupported) return 4;
  if (part.status == Status::cancelled) return 5;
  if (!part.cause) return 6;
  if (part.cause == Cause::timeout) return 3;
  return part.cause == Cause::nccl_transport || part.cause == Cause::collective_timeout ? 2 : 0;
}

bool is_hang(const Outcome& part) {
  return part.cause == Cause::timeout || part.cause == Cause::collective_timeout;
}

void add_facts(std::map<std::string, std::string>& facts, const std::map<std::string, std::string>& more) {
  for (const auto& [name, value] : more) {
    std::string& known = facts[name];
    for (const std::string_view word : split(value, '+')) {
      if (std::ranges::count(split(known, '+'), word) == 0)
        known.append(known.empty() ? "" : "+").append(word);
    }
  }
}

}  // namespace

Outcome merge_parts(std::vector<Outcome> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  const Outcome& origin = *std::ranges::min_element(parts, {}, remoteness);
  Outcome merged = origin;
  merged.places.clear();
  std::vector<std::string> reasons;
  for (const Outcome& part : parts) {
    if (&part == &origin || (is_hang(origin) && is_hang(part))) {
      reasons.push_back(fmt::format("on {}, {}", part.places.front().node, part.reason));
    }
    merged.places.push_back(part.places.front());
    merged.seconds = std::max(merged.seconds, part.seconds);
    merged.shared_gpu = merged.shared_gpu || part.shared_gpu;
    add_facts(merged.observed, part.observed);
    add_facts(merged.declared, part.declared);
    keep_worst(merged.metrics, part.metrics);  // a collective is as slow as its slowest rank
  }
  if (merged.status != Status::passed) merged.reason = join(reasons, "; ");
  return merged;
}

}  // namespace gauntlet
