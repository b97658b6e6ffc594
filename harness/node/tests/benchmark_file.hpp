#pragma once

#include <string_view>
#include <vector>

#include "model/outcome.hpp"

namespace gauntlet::node {

struct BenchmarkResults {
  std::vector<Metric> metrics{};
  std::vector<TestCase> failures{};  // benchmarks that reported an error
};

// What Google Benchmark's JSON holds; nothing for any other text. A metric is named after its benchmark,
// and is its real time; rates add "/bytes_per_second" or "/items_per_second" to the name.
// Throws std::runtime_error for a file that is damaged.
BenchmarkResults read_benchmarks(std::string_view json);

}  // namespace gauntlet::node
