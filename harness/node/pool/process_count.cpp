#include "node/pool/process_count.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "model/text.hpp"
#include "process/files.hpp"

namespace gauntlet::node {
namespace {

// Of a process that has not been measured: a context, and a framework's libraries.
constexpr int assumed_gpu_mib = 1024;
constexpr std::int64_t assumed_host_mib = 768;

// An MPS server takes 48 clients, and tests may start some of their own.
constexpr int most_on_a_gpu = 32;

std::int64_t free_host_mib() {
  std::int64_t kib = std::numeric_limits<std::int64_t>::max();
  RE2::PartialMatch(process::read_if_present("/proc/meminfo"), R"(MemAvailable: +(\d+))", &kib);
  const auto container_bytes =
      parse_number<std::int64_t>(trim(process::read_if_present("/sys/fs/cgroup/memory.max")));
  return std::min(kib >> 10, container_bytes.value_or(std::numeric_limits<std::int64_t>::max()) >> 20);
}

// Of those that its command can see; 0 if there is none, or that is not known.
int smallest_gpu_mib(const Task& task) {
  if (task.needs().gpu_use == GpuUse::held) return task.gpus().front()->memory_mib;
  if (task.needs().gpu_use == GpuUse::hidden || task.node.gpus.empty()) return 0;
  return std::ranges::min(task.node.gpus, {}, &Gpu::memory_mib).memory_mib;
}

int fitting_on_the_gpu(const Task& task, int each_mib) {
  const int mib = smallest_gpu_mib(task);
  return mib == 0 || each_mib == 0 ? std::numeric_limits<int>::max() : std::max(1, mib / 10 * 9 / each_mib);
}

}  // namespace

int most_processes(const Task& task) {
  const Suite& suite = *task.job().suite;
  if (measures_speed(task.job())) return 1;
  if (suite.tests->workers > 0)
    return std::min(suite.tests->workers, fitting_on_the_gpu(task, suite.gpu_memory_mib));
  // Such tests start ranks, which can wait for each other for ever if other ranks fill their GPUs.
  if (task.part().ranks > 1) return 1;

  const int measured_mib = task.assignment.test_hints.gpu_memory_mib;
  const int each_mib = suite.gpu_memory_mib > 0 ? suite.gpu_memory_mib
                       : measured_mib > 0       ? measured_mib
                                                : assumed_gpu_mib;
  int most = std::min(task.part().cores, fitting_on_the_gpu(task, each_mib));
  if (!task.part().gpus.empty()) most = std::min(most, most_on_a_gpu);
  const std::int64_t host_mib = free_host_mib() / std::max(1, task.node.cpus) * task.part().cores;
  return static_cast<int>(
      std::max<std::int64_t>(1, std::min<std::int64_t>(most, host_mib / assumed_host_mib)));
}

int useful_processes(const Task& task, int most, const std::optional<TestsLeft>& work) {
  if (!work) return most;
  double useful = std::min<double>(most, static_cast<double>(work->count));
  if (task.job().suite->tests->workers == 0) {
    // n processes take work / n + n * cost.
    const bool has_gpu = !task.part().gpus.empty() && !task.declared;
    const double cost_seconds = has_gpu ? context_seconds : 0.01;
    constexpr double worth_a_server_seconds = 2;
    if (has_gpu && work->seconds < worth_a_server_seconds) return 1;
    useful = std::min(useful, std::round(std::sqrt(work->seconds / cost_seconds)));
  }
  return std::max(1, static_cast<int>(useful));
}

}  // namespace gauntlet::node
