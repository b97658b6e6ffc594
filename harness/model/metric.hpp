#pragma once

#include <map>
#include <string>
#include <vector>

namespace gauntlet::inline model {

struct Metric {
  // The same for two measurements of one thing.
  struct Key {
    std::string name;
    std::string unit;
    std::map<std::string, std::string> labels;

    auto operator<=>(const Key&) const = default;
  };

  std::string name;
  double value = 0;
  std::string unit{};
  std::map<std::string, std::string> labels{};  // what was measured, such as the size
  double noise = 0;  // the standard deviation of its samples; 0 where there was only one

  Key key() const { return {name, unit, labels}; }

  // More of a rate, or of a share of the nominal one, is better; of anything else, less is.
  bool is_rate() const { return unit.ends_with("/s") || unit == "%"; }

  // Positive where the other is worse.
  double loss_to(const Metric& other) const { return is_rate() ? value - other.value : other.value - value; }
};

// The metric with the samples' mean as its value and their standard deviation as its noise.
Metric with_samples(Metric metric, const std::vector<double>& samples);

// Adds the others, and of two measurements of one thing keeps the worse.
void keep_worst(std::vector<Metric>& metrics, const std::vector<Metric>& others);

}  // namespace gauntlet::inline model
