#include "verdict/merge_parts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "verdict/expectations.hpp"

namespace gauntlet::verdict {
namespace {

// When one part goes wrong, the others lose their peer, time out or are stopped. The first of these is the
// likeliest origin, and the least fit to be retried away.
enum class Standing {
  hardware_fault,
  wrong_result,
  known_error,
  crash,
  plain_failure,
  lost_peer,
  timed_out,
  untested,
  stopped,
  passed
};

Standing standing_of(const Outcome& part) {
  if (part.status == Status::error || part.detail == nothing_ran_detail) return Standing::known_error;
  if (part.status == Status::unavailable || part.status == Status::unsupported) return Standing::untested;
  if (part.status == Status::cancelled) return Standing::stopped;
  if (!part.cause) return Standing::passed;
  switch (*part.cause) {
    case Cause::hardware_fault:
      return Standing::hardware_fault;
    case Cause::wrong_result:
      return Standing::wrong_result;
    case Cause::crash:
      return Standing::crash;
    case Cause::test_failure:
      return Standing::plain_failure;
    case Cause::nccl_transport:
    case Cause::collective_timeout:
      return Standing::lost_peer;
    case Cause::timeout:
      return Standing::timed_out;
    default:
      return Standing::known_error;
  }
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

bool has_failed_by_itself(const Outcome& part) {
  return part.status == Status::failed && standing_of(part) < Standing::lost_peer;
}

Outcome merge_parts(const Job& job, std::vector<Outcome> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  const Outcome& origin = *std::ranges::min_element(parts, {}, [&](const Outcome& part) {
    return std::pair(standing_of(part), expectation_of(job, part) != nullptr);
  });
  Outcome merged = origin;
  merged.places.clear();
  merged.tests.clear();
  merged.artifacts.clear();
  std::vector<std::string> reasons;
  for (const Outcome& part : parts) {
    if (&part == &origin || (is_hang(origin) && is_hang(part))) {
      reasons.push_back(fmt::format("on {}, {}", part.places.front().node, part.reason));
    }
    merged.places.push_back(part.places.front());
    merged.tests.insert(merged.tests.end(), part.tests.begin(), part.tests.end());
    merged.artifacts.insert(merged.artifacts.end(), part.artifacts.begin(), part.artifacts.end());
    merged.seconds = std::max(merged.seconds, part.seconds);
    merged.shared_gpu = merged.shared_gpu || part.shared_gpu;
    add_facts(merged.observed, part.observed);
    add_facts(merged.declared, part.declared);
    keep_worst(merged.metrics, part.metrics);  // a collective is as slow as its slowest rank
  }
  if (merged.status != Status::passed) merged.reason = join(reasons, "; ");
  return merged;
}

}  // namespace gauntlet::verdict
