#include "model/metric.hpp"

#include <cmath>
#include <numeric>

namespace gauntlet::inline model {

Metric with_samples(Metric metric, const std::vector<double>& samples) {
  const auto count = static_cast<double>(samples.size());
  metric.value = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  double squares = 0;
  for (const double sample : samples) squares += (sample - metric.value) * (sample - metric.value);
  metric.noise = count > 1 ? std::sqrt(squares / (count - 1)) : 0;
  return metric;
}

void keep_worst(std::vector<Metric>& metrics, const std::vector<Metric>& others) {
  std::map<Metric::Key, std::size_t> positions;
  for (std::size_t at = 0; at < metrics.size(); ++at) positions.emplace(metrics[at].key(), at);
  for (const Metric& other : others) {
    const auto [position, is_new] = positions.emplace(other.key(), metrics.size());
    if (is_new) metrics.push_back(other);
    if (metrics[position->second].loss_to(other) > 0) metrics[position->second] = other;
  }
}

}  // namespace gauntlet::inline model
