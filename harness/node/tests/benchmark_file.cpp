#include "node/tests/benchmark_file.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <stdexcept>

#include "model/metric.hpp"
#include "model/ordered_groups.hpp"
#include "model/text.hpp"

namespace gauntlet::node {
namespace {

using BenchmarkEntry = simdjson::dom::element;

// Repetitions, or with --benchmark_report_aggregates_only just their mean and deviation.
struct Series {
  std::string unit;
  std::vector<double> samples;
  std::optional<double> mean;
  double deviation = 0;
};

template <typename Field>
Field field_or(BenchmarkEntry entry, const char* name, Field otherwise) {
  Field value{};
  return entry[name].get(value) == simdjson::SUCCESS ? value : otherwise;
}

std::string_view text_field(BenchmarkEntry entry, const char* name, std::string_view otherwise = {}) {
  return field_or(entry, name, otherwise);
}

bool has_field(BenchmarkEntry entry, const char* name) {
  return entry[name].error() == simdjson::SUCCESS;
}

// Nothing for an entry that is no run of a benchmark, such as a family's complexity.
std::optional<TestCase> read_benchmark_run(BenchmarkEntry entry) {
  TestCase run{.class_name = "benchmark",
               .name = printable(text_field(entry, "run_name", text_field(entry, "name")))};
  if (field_or(entry, "error_occurred", false)) {
    const std::string_view message = text_field(entry, "error_message");
    run.result = TestCase::Result::error;
    run.message = printable(message);
  } else if (field_or(entry, "skipped", false)) {
    run.result = TestCase::Result::skipped;
    run.message = printable(text_field(entry, "skip_message"));
  } else if (!has_field(entry, "real_time")) {
    return std::nullopt;
  }
  return run;
}

void add_measurements(BenchmarkEntry entry, const std::string& name, OrderedGroups<Series>& series) {
  const std::string_view aggregate = text_field(entry, "aggregate_name");
  const auto add = [&](const char* field, const std::string& metric, std::string_view unit) {
    double value = 0;
    if (entry[field].get(value) != simdjson::SUCCESS) return;
    Series& one = series[metric];
    one.unit = printable(unit);
    if (aggregate.empty()) one.samples.push_back(value);
    if (aggregate == "mean") one.mean = value;
    if (aggregate == "stddev") one.deviation = value;
  };
  add("real_time", name, text_field(entry, "time_unit", "ns"));
  add("bytes_per_second", name + "/bytes_per_second", "B/s");
  add("items_per_second", name + "/items_per_second", "items/s");
}

std::vector<Metric> metrics_of_series(const OrderedGroups<Series>& series) {
  std::vector<Metric> metrics;
  for (const auto& [name, one] : series) {
    const Metric metric{
        .name = name, .value = one.mean.value_or(0), .unit = one.unit, .noise = one.deviation};
    if (!one.samples.empty()) metrics.push_back(with_samples(metric, one.samples));
    if (one.samples.empty() && one.mean) metrics.push_back(metric);
  }
  return metrics;
}

// Google Benchmark writes these bare, which no JSON reader takes.
std::string without_non_numbers(std::string text) {
  for (const std::string_view word : {"\": NaN", "\": -NaN", "\": Infinity", "\": -Infinity"}) {
    for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at)) {
      text.replace(at, word.size(), std::string("\":null").append(word.size() - 6, ' '));
    }
  }
  return text;
}

}  // namespace

std::optional<ReportExtras> read_benchmarks(std::string_view json, const TestSink& sink) {
  const std::string_view start = json.substr(0, 200);
  if (start.find(R"("context")") == std::string_view::npos &&
      start.find(R"("benchmarks")") == std::string_view::npos)
    return std::nullopt;
  simdjson::dom::parser parser;
  simdjson::dom::element document;
  if (parser.parse(without_non_numbers(std::string(json))).get(document) != simdjson::SUCCESS) {
    // A file that is cut off before its list is known by a field of its context.
    if (json.find(R"("benchmarks")") == std::string_view::npos &&
        json.find(R"("mhz_per_cpu")") == std::string_view::npos)
      return std::nullopt;
    throw std::runtime_error("it left a Google Benchmark file that is damaged or cut off");
  }
  simdjson::dom::array entries;
  if (document["benchmarks"].get(entries) != simdjson::SUCCESS) return std::nullopt;

  OrderedGroups<std::optional<TestCase>> tests;
  OrderedGroups<Series> series;
  for (const BenchmarkEntry entry : entries) {
    std::optional<TestCase> run = read_benchmark_run(entry);
    if (!run) continue;
    if (run->result == TestCase::Result::passed) add_measurements(entry, run->name, series);
    // Two families may have one name. Among repetitions, an error beats a pass, and a pass beats a skip.
    auto& test = tests[fmt::format("{} {}", field_or<std::int64_t>(entry, "family_index", 0), run->name)];
    if (!test || (!test->is_failure() && run->result != TestCase::Result::skipped)) test = std::move(run);
  }
  // Other tools have lists called "benchmarks" too.
  if (tests.empty() && (entries.size() > 0 || !has_field(document, "context"))) return std::nullopt;

  for (auto& [key, test] : tests) sink(*std::move(test));
  return ReportExtras{.metrics = metrics_of_series(series)};
}

}  // namespace gauntlet::node
