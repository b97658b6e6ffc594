#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "matrix/expand/expand.hpp"

namespace gauntlet {
namespace {

// Each pair is a number of values and how many axes have that many.
matrix::MatrixFile matrix_of(const std::vector<std::pair<int, int>>& shape) {
  std::string yaml = "matrix:\n";
  for (const auto& [values, axes] : shape) {
    for (int axis = 0; axis < axes; ++axis) {
      yaml += fmt::format("  axis_{}_{}: [", values, axis);
      for (int value = 0; value < values; ++value) yaml += fmt::format("value{}, ", value);
      yaml += "]\n";
    }
  }
  return matrix::parse_matrix_file("bench.yaml", yaml);
}

void make_one_cell(benchmark::State& state) {
  const Axes axes{scalar_axis("kernel", "all_reduce"), scalar_axis("cuda", "12.8"),
                  scalar_axis("devices", "8")};
  while (state.KeepRunning()) benchmark::DoNotOptimize(make_cell("suite", axes));
}
BENCHMARK(make_one_cell);

void expand_cells(benchmark::State& state, int strength, const std::vector<std::pair<int, int>>& shape) {
  const matrix::MatrixFile file = matrix_of(shape);
  while (state.KeepRunning())
    state.counters["cells"] = static_cast<double>(matrix::expand(file, {strength}).size());
}
BENCHMARK_CAPTURE(expand_cells, a_million, 0, {{10, 6}})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(expand_cells, pairwise_3_4, 2, {{3, 4}})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(expand_cells, pairwise_3_13, 2, {{3, 13}})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(expand_cells, pairwise_4_15_3_17_2_29, 2, {{4, 15}, {3, 17}, {2, 29}})
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(expand_cells, pairwise_4_1_3_39_2_35, 2, {{4, 1}, {3, 39}, {2, 35}})
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(expand_cells, pairwise_2_100, 2, {{2, 100}})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(expand_cells, pairwise_10_20, 2, {{10, 20}})->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace gauntlet
