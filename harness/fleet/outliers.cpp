#include "fleet/outliers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/ordered_groups.hpp"
#include "model/text.hpp"
#include "verdict/judge.hpp"

namespace gauntlet::fleet {
namespace {

// With two, the median lies between the sound one and the odd one.
constexpr std::size_t fewest_units_for_a_median = 3;

// Sound cards differ by a few percent in their rates. Short times vary far more.
constexpr double rate_margin = 0.12;
constexpr double time_margin = 0.5;
constexpr double margin_in_deviations = 5;

// One bad node of four is in half of the pairs, and drags the median along. These need no majority.
constexpr double gross_rate_factor = 1.5;
constexpr double gross_time_factor = 3;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

// A known failure of some test does not vouch for the unit's speed.
bool can_be_judged(const Outcome& outcome) {
  const Status status = outcome.status;
  const bool has_run_through = status == Status::passed || status == Status::flaky ||
                               status == Status::xpassed ||
                               (status == Status::xfailed && !outcome.metrics.empty());
  return has_run_through && !outcome.shared_gpu && !results::is_outlier(outcome);
}

// What a comparison has already failed counts too, or the norms would move with each --resume.
bool counts_for_the_norm(const Outcome& outcome) {
  return can_be_judged(outcome) || results::is_outlier(outcome) ||
         outcome.has(ProblemKind::slower_than_baseline);
}

// Units are alike if they have the same models, as many of them, and the same kind of path between them.
std::string likeness(const Outcome& outcome, const NodesByName& nodes) {
  std::multiset<std::string> traits;
  for (const Place& place : outcome.places) {
    const auto node = nodes.find(place.node);
    if (place.gpus.empty() || node == nodes.end()) continue;
    const std::vector<Gpu>& gpus = node->second->gpus;
    const auto first = std::ranges::find(gpus, place.gpus.front(), &Gpu::index);
    const auto last = std::ranges::find(gpus, place.gpus.back(), &Gpu::index);
    if (first == gpus.end()) continue;
    const bool has_distance = last - gpus.begin() < std::ssize(first->distances);
    traits.insert(fmt::format("{} {} {}", first->name, place.gpus.size(),
                              has_distance ? first->distances[last - gpus.begin()] : 0));
  }
  return join(traits);
}

}  // namespace

Norms::Norms(const std::vector<const Outcome*>& outcomes) {
  struct Samples {
    std::vector<double> values;
    bool is_rate = false;
  };
  std::map<Metric::Key, Samples> samples;
  for (const Outcome* outcome : outcomes) {
    if (!counts_for_the_norm(*outcome)) continue;
    ++units_;
    for (const Metric& metric : outcome->metrics) {
      Samples& of_metric = samples[metric.key()];
      of_metric.values.push_back(metric.value);
      of_metric.is_rate = metric.is_rate();
    }
  }
  for (auto& [key, of_metric] : samples) {
    std::vector<double>& values = of_metric.values;
    std::ranges::sort(values);
    const std::size_t quarter = (values.size() - 1) / 4;
    const double good = values[of_metric.is_rate ? values.size() - 1 - quarter : quarter];
    const double median = median_of(values);
    for (double& value : values) value = std::abs(value - median);
    // The median deviation, scaled to a standard one. Unlike that, it is not widened by the outliers.
    norms_[key] = {median, 1.4826 * median_of(values), good, values.size()};
  }
}

bool Norms::judge(Outcome& outcome, std::span<const Expectation> rules) const {
  std::optional<Problem> problem = can_be_judged(outcome) ? problem_of(outcome) : std::nullopt;
  if (!problem) return false;
  verdict::add_comparison(outcome, *std::move(problem), rules);
  return true;
}

std::optional<Problem> Norms::problem_of(const Outcome& outcome) const {
  for (const Metric& metric : outcome.metrics) {
    const auto norm = norms_.find(metric.key());
    const std::string why = norm == norms_.end() ? "" : why_slow(metric, norm->second);
    if (why.empty()) continue;
    return Problem{ProblemKind::outlier,
                   fmt::format("{} is {:.4g} {}, where {}", metric.name, metric.value, metric.unit, why),
                   Cause::too_slow, "outlier"};
  }
  if (!outcome.metrics.empty()) return std::nullopt;
  for (const auto& [key, norm] : norms_) {
    if (norm.units < fewest_units_for_a_median || norm.units * 2 <= units_) continue;
    return Problem{ProblemKind::measured_nothing,
                   fmt::format("it measured nothing, where {} like it measured {}", norm.units, key.name),
                   Cause::test_failure, "outlier"};
  }
  return std::nullopt;
}

std::string Norms::why_slow(const Metric& metric, const Norm& norm) {
  const bool is_rate = metric.is_rate();
  const double shortfall = is_rate ? norm.median - metric.value : metric.value - norm.median;
  const double margin =
      std::max(norm.median * (is_rate ? rate_margin : time_margin), margin_in_deviations * norm.spread);
  if (norm.units >= fewest_units_for_a_median && shortfall > margin)
    return fmt::format("the median of {} like it is {:.4g}", norm.units, norm.median);
  const bool is_gross =
      is_rate ? metric.value * gross_rate_factor < norm.good : metric.value > norm.good * gross_time_factor;
  if (!is_gross || norm.good <= 0) return {};
  return fmt::format("the better of {} like it have {:.4g}", norm.units, norm.good);
}

std::vector<Peers> find_peers(std::span<const results::CellResult> results, const Inventory& inventory) {
  const NodesByName nodes = inventory.by_name();
  OrderedGroups<std::vector<std::size_t>> alike;
  for (std::size_t at = 0; at < results.size(); ++at) {
    if (results[at].is_on_a_unit)
      alike[results::on_any_unit(results[at].cell).id + likeness(results[at].outcome, nodes)].push_back(at);
  }
  std::vector<Peers> found;
  for (auto& [key, members] : alike) {
    std::vector<const Outcome*> outcomes;
    outcomes.reserve(members.size());
    for (const std::size_t at : members) outcomes.push_back(&results[at].outcome);
    found.push_back({std::move(members), Norms(outcomes)});
  }
  return found;
}

std::vector<std::size_t> judge_outliers(std::span<results::CellResult> results,
                                        std::span<const Peers> peers) {
  std::vector<std::size_t> changed;
  for (const auto& [members, norms] : peers) {
    for (const std::size_t at : members) {
      if (norms.judge(results[at].outcome, results[at].expectations)) changed.push_back(at);
    }
  }
  return changed;
}

}  // namespace gauntlet::fleet
