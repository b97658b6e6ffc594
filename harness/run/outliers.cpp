#include "run/outliers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/run_record.hpp"

namespace gauntlet {
namespace {

// With two, there is no telling which is the odd one.
constexpr std::size_t fewest_units = 3;

// Sound cards differ by a few percent in their rates. Short times vary far more.
constexpr double rate_margin = 0.12;
constexpr double time_margin = 0.5;
constexpr double margin_in_deviations = 5;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

bool can_be_judged(const Outcome& outcome) {
  return (outcome.status == Status::passed || outcome.status == Status::flaky) && !outcome.shared_gpu;
}

}  // namespace

Norms::Norms(const std::vector<const Outcome*>& outcomes) {
  std::map<decltype(norms_)::key_type, std::vector<double>> samples;
  for (const Outcome* outcome : outcomes) {
    if (!can_be_judged(*outcome)) continue;
    ++units_;
    for (const Metric& metric : outcome->metrics)
      samples[{metric.name, metric.labels}].push_back(metric.value);
  }
  for (auto& [key, values] : samples) {
    if (values.size() < fewest_units) continue;
    const double median = median_of(values);
    for (double& value : values) value = std::abs(value - median);
    // The median deviation, scaled to a standard one. Unlike that, it is not widened by the outliers.
    norms_[key] = {median, 1.4826 * median_of(values), values.size()};
  }
}

bool Norms::fail_if_slow(Outcome& outcome) const {
  if (!can_be_judged(outcome)) return false;
  for (const auto& [key, norm] : norms_) {
    if (!outcome.metrics.empty() || norm.units * 2 <= units_) continue;
    outcome.fail(Cause::test_failure,
                 fmt::format("it measured nothing, where {} like it measured {}", norm.units, key.first),
                 outlier_detail);
    return true;
  }
  for (const Metric& metric : outcome.metrics) {
    const auto found = norms_.find({metric.name, metric.labels});
    if (found == norms_.end()) continue;
    const auto [median, spread, units] = found->second;
    const double shortfall = metric.is_rate() ? median - metric.value : metric.value - median;
    if (shortfall <=
        std::max(median * (metric.is_rate() ? rate_margin : time_margin), margin_in_deviations * spread))
      continue;
    outcome.fail(Cause::too_slow,
                 fmt::format("{} is {:.4g} {}, where the median of {} like it is {:.4g}", metric.name,
                             metric.value, metric.unit, units, median),
                 outlier_detail);
    return true;
  }
  return false;
}

}  // namespace gauntlet
