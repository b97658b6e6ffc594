#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "report/files/all_reports.hpp"
#include "results/storage/journal.hpp"
#include "verdict/judge.hpp"

namespace gauntlet {
namespace {

// Cells over five axes of ten values, each of which ran on a GPU. With `failures`, every tenth failed.
results::RunRecord benchmark_run(std::int64_t cells, bool failures) {
  results::RunRecord record{.info = {.reproduce = "gauntlet run matrix.yaml"}};
  for (std::int64_t number = 0; number < cells; ++number) {
    Axes axes;
    for (std::int64_t rest = number; const char* axis : {"cuda", "devices", "python", "size", "seed"}) {
      axes.push_back(scalar_axis(axis, std::to_string(10 + rest % 10)));
      rest /= 10;
    }
    Outcome outcome{.status = Status::passed,
                    .seconds = 0.001 * static_cast<double>(number % 997),
                    .log = fmt::format("cells/suite-{}/output.log", number),
                    .places = {{"node-1", {0, 1}}},
                    .observed = {{"cuda", "13.0"}, {"driver", "580.65.06"}, {"gpu", "H100"}}};
    if (failures && number % 10 == 0) {
      verdict::add_comparison(
          outcome,
          {ProblemKind::run_failed, "an illegal memory access was encountered", Cause::illegal_address}, {});
      for (int line = 0; line < 20; ++line)
        outcome.log_tail += fmt::format("step {} of cell {}: ok\n", line, number);
    }
    record.cells.push_back({.cell = make_cell("suite", axes), .gpu_use = GpuUse::held, .outcome = outcome});
  }
  return record;
}

std::string journal_text(const results::RunRecord& record) {
  std::string text = results::journal::run_line(record);
  for (const results::CellResult& result : record.cells) text += results::journal::cell_line(result);
  for (const results::CellResult& result : record.cells) text += results::journal::result_line(result);
  return text + results::journal::end_line(record.info);
}

std::size_t report_bytes(const results::RunRecord& record) {
  std::size_t bytes = 0;
  report::write_all_reports(record, [&](const std::string& /*name*/, const auto& write) {
    write([&](std::string_view text) { bytes += text.size(); });
  });
  return bytes;
}

void write_journal_and_reports(benchmark::State& state) {
  const results::RunRecord record = benchmark_run(state.range(0), state.range(1) != 0);
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(journal_text(record));
    benchmark::DoNotOptimize(report_bytes(record));
  }
}

void read_journal_and_write_reports(benchmark::State& state) {
  const std::string text = journal_text(benchmark_run(state.range(0), state.range(1) != 0));
  while (state.KeepRunning())
    benchmark::DoNotOptimize(report_bytes(results::journal::read(text, "journal.jsonl")));
}

void report_sizes(benchmark::internal::Benchmark* sizes) {
  sizes->ArgNames({"cells", "failures"})->Args({1000, 0})->Args({100'000, 1})->Unit(benchmark::kMillisecond);
}

BENCHMARK(write_journal_and_reports)->Apply(report_sizes);
BENCHMARK(read_journal_and_write_reports)->Apply(report_sizes);

}  // namespace
}  // namespace gauntlet
