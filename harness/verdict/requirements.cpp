#include "verdict/requirements.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gauntlet::verdict {
namespace {

bool is_about(const Requirement& requirement, const Metric& metric) {
  return metric.name == requirement.metric && std::ranges::includes(metric.labels, requirement.labels);
}

std::string size_text(const std::map<std::string, std::string>& labels) {
  return labels.contains("size") ? fmt::format(" at {} bytes", labels.at("size")) : "";
}

}  // namespace

void apply_requirements(const Job& job, Outcome& outcome) {
  for (const Requirement& requirement : job.suite->requirements) {
    if (outcome.status != Status::passed || (requirement.when && !requirement.when->holds(job.cell)))
      continue;
    if (outcome.shared_gpu) {
      return outcome.conclude(
          Status::unavailable,
          "its results were right, but its required speed cannot be judged on a shared GPU");
    }
    bool was_measured = false;
    for (const Metric& metric : outcome.metrics) {
      if (!is_about(requirement, metric)) continue;
      was_measured = true;
      const bool is_low = requirement.least && metric.value < *requirement.least;
      const bool is_high = requirement.most && metric.value > *requirement.most;
      if (!is_low && !is_high) continue;
      return outcome.fail(
          Cause::too_slow,
          fmt::format("{}{} is {:.4g} {}, where the suite requires at {} {:g}", metric.name,
                      size_text(metric.labels), metric.value, metric.unit, is_low ? "least" : "most",
                      is_low ? *requirement.least : *requirement.most));
    }
    if (was_measured) continue;
    outcome.conclude(Status::error, fmt::format("the suite requires {}{}, which the cell did not measure{}",
                                                requirement.metric, size_text(requirement.labels),
                                                job.needs->kernel ? "; check `iterations` and `sizes`" : ""));
  }
}

}  // namespace gauntlet::verdict
