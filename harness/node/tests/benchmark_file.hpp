#pragma once

#include <optional>
#include <string_view>

#include "node/tests/test_report.hpp"

namespace gauntlet::node {

// Reads Google Benchmark's JSON, and returns nothing for any other text. Each benchmark goes to `sink`
// once, as a test of class "benchmark". A metric is named after its benchmark, and is its real time; rates
// add "/bytes_per_second" or "/items_per_second" to the name.
// Throws std::runtime_error, before any test is given, for a file that is damaged.
std::optional<ReportExtras> read_benchmarks(std::string_view json, const TestSink& sink);

}  // namespace gauntlet::node
