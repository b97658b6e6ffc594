#include "node/tests/benchmark_file.hpp"

#include <nlohmann/json.hpp>

#include "model/metric.hpp"
#include "model/ordered_groups.hpp"
#include "model/text.hpp"

namespace gauntlet::node {
namespace {

// Repetitions, or with --benchmark_report_aggregates_only just their mean and deviation.
struct Series {
  std::string unit;
  std::vector<double> samples;
  std::optional<double> mean;
  double deviation = 0;
};

void add_entry(const nlohmann::json& entry, OrderedGroups<Series>& series, BenchmarkResults& results) {
  const std::string name = entry.value("run_name", entry.value("name", ""));
  if (entry.value("error_occurred", false)) {
    results.failures.push_back({"benchmark", printable(name), TestCase::Result::error, 0,
                                printable(entry.value("error_message", ""))});
  }
  if (entry.value("error_occurred", false) || entry.value("skipped", false)) return;
  const std::string aggregate = entry.value("aggregate_name", "");
  const auto add = [&](const char* field, const std::string& metric, const std::string& unit) {
    const auto value = entry.find(field);
    if (value == entry.end() || !value->is_number()) return;
    Series& one = series[printable(metric)];
    one.unit = printable(unit);
    if (aggregate.empty()) one.samples.push_back(*value);
    if (aggregate == "mean") one.mean = value->get<double>();
    if (aggregate == "stddev") one.deviation = *value;
  };
  add("real_time", name, entry.value("time_unit", "ns"));
  add("bytes_per_second", name + "/bytes_per_second", "B/s");
  add("items_per_second", name + "/items_per_second", "items/s");
}

// Google Benchmark writes these bare, which no JSON reader takes.
std::string without_non_numbers(std::string text) {
  for (const std::string_view word : {": NaN", ": -NaN", ": Infinity", ": -Infinity"}) {
    for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at)) {
      text.replace(at, word.size(), std::string(":null").append(word.size() - 5, ' '));
    }
  }
  return text;
}

}  // namespace

BenchmarkResults read_benchmarks(std::string_view json) {
  const std::string_view start = json.substr(0, 200);
  if (start.find(R"("context")") == std::string_view::npos &&
      start.find(R"("benchmarks")") == std::string_view::npos)
    return {};
  const auto document = nlohmann::json::parse(without_non_numbers(std::string(json)), nullptr, false);
  if (document.is_discarded() && json.find(R"("benchmarks")") != std::string_view::npos)
    throw std::runtime_error("it left a Google Benchmark file that is damaged or cut off");
  if (!document.contains("benchmarks") || !document["benchmarks"].is_array()) return {};

  BenchmarkResults results;
  OrderedGroups<Series> series;
  for (const auto& entry : document["benchmarks"]) {
    if (entry.contains("real_time") || entry.contains("error_occurred")) add_entry(entry, series, results);
  }
  for (const auto& [name, one] : series) {
    const Metric metric{
        .name = name, .value = one.mean.value_or(0), .unit = one.unit, .noise = one.deviation};
    if (!one.samples.empty()) results.metrics.push_back(with_samples(metric, one.samples));
    if (one.samples.empty() && one.mean) results.metrics.push_back(metric);
  }
  return results;
}

}  // namespace gauntlet::node
