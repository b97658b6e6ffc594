#include <benchmark/benchmark.h>

#include "schedule/test_helpers.hpp"

namespace gauntlet::test {
namespace {

// Planning included. The scheduler's estimates are off by up to `error` of the true duration either way.
void schedule_100000_cells_on_1024_nodes(benchmark::State& state, double error) {
  constexpr int nodes = 1024;
  const Workload load = mixed_workload(100'000, nodes, 7);
  const Inventory inventory = cluster_of(nodes);
  std::mt19937 random(1);
  std::vector<double> expected = load.seconds;
  for (double& seconds : expected) seconds *= 1 + error * std::uniform_real_distribution(-1.0, 1.0)(random);
  while (state.KeepRunning()) {
    schedule::Scheduler scheduler(schedule::make_plan(load.jobs, inventory, {}), inventory, 0, expected);
    const schedule::Simulated run = schedule::simulate(
        scheduler, [&](const schedule::Start& start, double /*now*/) { return load.seconds[start.job]; });
    state.counters["over_lower_bound"] = run.seconds / load.lower_bound_seconds;
  }
}
BENCHMARK_CAPTURE(schedule_100000_cells_on_1024_nodes, known_durations, 0)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(schedule_100000_cells_on_1024_nodes, durations_off_by_30_percent, 0.3)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace gauntlet::test
