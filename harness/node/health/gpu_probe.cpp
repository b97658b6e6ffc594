#include "node/health/gpu_probe.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <future>

#include "model/text.hpp"
#include "node/health/health.hpp"
#include "process/run_process.hpp"

namespace gauntlet::node::gpu_probe {
namespace {

constexpr const char* argument = "--probe-gpu";
constexpr int is_broken = 1;
constexpr int cannot_tell = 2;
constexpr double timeout_seconds = 60;

// Out of memory or busy, or a driver that is missing or mismatched: none of that is the card's fault.
constexpr std::array inconclusive_errors{2, 34, 35, 46, 803, 804};

}  // namespace

bool is_requested(int argc, char** argv) {
  return argc == 2 && std::strcmp(argv[1], argument) == 0;
}

int serve() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (driver == nullptr) return cannot_tell;
  int error = 0;
  const auto call = [&]<typename... Arguments>(const char* name, Arguments... arguments) {
    if (error != 0) return;
    error = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name))(arguments...);
    if (error != 0) fmt::print("{} gave error {}\n", name, error);
  };
  constexpr unsigned pattern = 0xa5c3961eU;
  std::vector<unsigned> words(1 << 20);
  void* context = nullptr;
  unsigned long long memory = 0;
  call("cuInit", 0U);
  call("cuDevicePrimaryCtxRetain", &context, 0);
  call("cuCtxSetCurrent", context);
  call("cuMemAlloc_v2", &memory, words.size() * sizeof pattern);
  call("cuMemsetD32_v2", memory, pattern, words.size());
  call("cuMemcpyDtoH_v2", words.data(), memory, words.size() * sizeof pattern);
  if (error != 0) return std::ranges::count(inconclusive_errors, error) > 0 ? cannot_tell : is_broken;
  if (std::ranges::count(words, pattern) == std::ssize(words)) return 0;
  fmt::print("its memory did not keep a pattern\n");
  return is_broken;
}

std::string why_it_fails(const std::string& program, const process::Environment& environment,
                         const process::StopFlag& stop) {
  const auto [ending, output] =
      process::capture_process({program, argument}, environment, {timeout_seconds, &stop});
  const bool has_failed = ending.kind == process::Ending::Kind::timed_out ||
                          (ending.kind == process::Ending::Kind::by_itself && ending.exit.code == is_broken);
  if (!has_failed) return {};
  return output.empty() ? "it " + ending.text() : printable(shortened(trim(output), 200));
}

void probe_gpus(const Task& task, const std::string& program) {
  std::map<int, std::future<std::string>> probes;
  // A command that books its node may have met a fault on a GPU that it does not hold.
  std::set<int> gpus(task.part().gpus.begin(), task.part().gpus.end());
  for (const GpuFault& fault : task.evidence.gpu_faults) gpus.insert(fault.gpu);
  for (const int gpu : gpus) {
    if (std::ranges::count(task.evidence.place.quarantined, gpu) > 0) continue;
    process::Environment environment = task.environment;
    environment.set("CUDA_VISIBLE_DEVICES", task.device_name(gpu));
    environment.set("GAUNTLET_NODE", task.node.name);
    probes[gpu] =
        std::async(std::launch::async, why_it_fails, program, environment, std::cref(task.link.stop));
  }
  for (auto& [gpu, probe] : probes) {
    const std::string why = probe.get();
    task.log.note(fmt::format("the probe of GPU {} {}", gpu, why.empty() ? "found no fault" : "failed"));
    if (why.empty()) continue;
    quarantine(gpu, GpuFault::Source::probe, fmt::format("failed the probe afterwards ({})", why),
               task.evidence);
  }
}

}  // namespace gauntlet::node::gpu_probe
