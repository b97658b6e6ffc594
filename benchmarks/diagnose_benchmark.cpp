#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <string>

#include "diagnose/logs/cause.hpp"
#include "diagnose/test_helpers.hpp"

namespace gauntlet {
namespace {

constexpr const char* training_lines =
    "INFO 03-04 09:12:01 [loggers.py:111] Engine {0}: Avg prompt throughput: 812.4 tokens/s, Running: 3 "
    "reqs\n"
    "[rank3]: epoch 4 step {0} loss=1.40024 lr=0.00044 grad_norm=0.81 time=369.7 ms, memory allocated 31.2 "
    "GiB\n"
    "W0402 11:05:19.481120 {0} autotuner.cc:88] Compiling 12 configs for CUDA graph size 8 on a single "
    "thread\n";

constexpr const char* nccl_lines =
    "node01:{0}:1241 [0] NCCL INFO Channel 03/0 : 0[0] -> 1[1] via P2P/CUMEM/read\n"
    "node01:{0}:1241 [0] NCCL INFO AllReduce: opCount 2f sendbuff 0x7f80c0002fb0 count 262144 datatype 7 op "
    "0\n"
    "node01:{0}:1241 [0] NCCL INFO NET/Plugin: libnccl-net.so: cannot open shared object file: No such file\n"
    "node01:{0}:1241 [0] NCCL INFO comm 0x5590e0 rank 0 nranks 8 cudaDev 0 busId 17000 - Init COMPLETE\n";

constexpr const char* pytest_lines =
    "tests/test_errors.py::test_out_of_memory_is_retried[{0}] \x1b[32mPASSED\x1b[0m              [ 12%]\r\n"
    "tests/test_linalg.py::test_matmul_matches_reference[float16-{0}] \x1b[32mPASSED\x1b[0m      [ 13%]\r\n"
    "tests/test_graphs.py::test_cuda_graph_replay[{0}] \x1b[33mSKIPPED\x1b[0m (needs two GPUs)   [ 14%]\r\n";

constexpr const char* endless_line =
    R"({{"step": {0}, "loss": 1.40024, "error": null, "finished": false}}, )";

// The one real error is at the very end, so that all of the log is read.
void diagnose(benchmark::State& state, const char* lines) {
  std::string log;
  for (int number = 0; log.size() < 64 << 20; ++number) log += fmt::format(fmt::runtime(lines), number);
  log += "RuntimeError: CUDA error: an illegal memory access was encountered\n";
  while (state.KeepRunning()) {
    if (diagnose::diagnose_log(log).cause != Cause::illegal_address)
      state.SkipWithError("it found another cause");
  }
  state.SetBytesProcessed(state.iterations() * std::ssize(log));
}

// It runs first and once, so that it includes building the tables.
void first_diagnosis(benchmark::State& state) {
  while (state.KeepRunning())
    benchmark::DoNotOptimize(diagnose::diagnose_log("RuntimeError: CUDA error 700\nAborted\n"));
}

// 100,000 cells with 10 axes.
void explain(benchmark::State& state, const test::Results::Judge& judge) {
  const test::Results results(test::product_of(test::lettered_axes({5, 5, 5, 5, 5, 2, 2, 2, 2, 2})), judge);
  std::size_t findings = 0;
  while (state.KeepRunning()) findings = results.findings().size();
  state.counters["findings"] = static_cast<double>(findings);
}

Outcome two_triggers(const Cell& cell) {
  const bool first = test::meets(cell, {{"a", {"v1", "v2"}}, {"f", {"v0"}}});
  const bool second = test::meets(cell, {{"b", {"v4"}}, {"c", {"v0"}}, {"j", {"v1"}}});
  return test::fails_if(first || second);
}

// With 40 different messages, on 64 nodes.
Outcome half_at_random(const Cell& cell) {
  const std::uint64_t bits = stable_hash(cell.id);
  Outcome outcome = test::fails_if(bits % 2 == 0);
  outcome.evidence = fmt::format("[rank{}]: RuntimeError: the {} step failed at 0x{:x} in /srv/job/train.py",
                                 bits % 8, std::string(1 + bits / 2 % 40, 'x'), bits);
  outcome.places.emplace_back(fmt::format("node-{}", bits / 80 % 64))
      .gpus.push_back(static_cast<int>(bits >> 61));
  return outcome;
}

BENCHMARK(first_diagnosis)->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(diagnose, training, training_lines)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(diagnose, nccl_info, nccl_lines)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(diagnose, pytest_in_colour, pytest_lines)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(diagnose, one_line, endless_line)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(explain, two_triggers, two_triggers)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(explain, half_at_random, half_at_random)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace gauntlet
