#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "model/outcome.hpp"

namespace gauntlet {

// The metric with the samples' mean as its value and their standard deviation as its noise.
inline Metric with_samples(Metric metric, const std::vector<double>& samples) {
  const auto count = static_cast<double>(samples.size());
  metric.value = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  double squares = 0;
  for (const double sample : samples) squares += (sample - metric.value) * (sample - metric.value);
  metric.noise = count > 1 ? std::sqrt(squares / (count - 1)) : 0;
  return metric;
}

}  // namespace gauntlet
