#include "node/health/health_watch.hpp"

#include <fmt/format.h>

#include "model/input_error.hpp"
#include "model/text.hpp"
#include "model/xids.hpp"
#include "process/environment.hpp"

namespace gauntlet::node {
namespace {

const std::string no_answer = fmt::format("did not answer NVML within {} s", NvmlQuery<int>::usual_seconds);

double full_gpu_percent() {
  const std::string text = process::Environment::current().get("GAUNTLET_FULL_GPU_PERCENT");
  const double percent = text.empty() ? 50 : parse_number<double>(text).value_or(0);
  if (percent > 0 && percent <= 100) return percent;
  throw InputError(fmt::format("GAUNTLET_FULL_GPU_PERCENT must be above 0 and at most 100, not '{}'", text));
}

std::string why_full(Nvml::Device device, const HealthReading& health, double percent) {
  const MemoryUse use = read_memory_use(device);
  if (100 * static_cast<double>(use.used_bytes) <= percent * static_cast<double>(use.total_bytes)) return {};
  const auto processes = processes_on(device).value_or(std::vector<NvmlProcess>{});
  // On Grace, Linux keeps its page cache there, and gives it back.
  if (health[NvmlField::c2c_link_count] > 0 && processes.empty()) return {};
  return fmt::format("is filled by another program ({} of {} MiB{})", use.used_bytes >> 20,
                     use.total_bytes >> 20,
                     processes.empty() ? "" : fmt::format(", process {}", processes.front().id));
}

}  // namespace

HealthWatch::HealthWatch(const std::vector<FoundGpu>& gpus) : full_percent_(full_gpu_percent()) {
  std::map<int, NvmlQuery<void*>> queues;
  for (const FoundGpu& found : gpus) {
    Watched& watched =
        gpus_[found.gpu.index] = {.device = found.device, .card = found.card_device, .last = found.health};
    if (found.gpu.is_mig_slice) watched.last.nominal_memory_gb_per_second = 0;  // it has only a part of that
    stay_readings_.try_emplace(found.gpu.index);
    queues.try_emplace(found.gpu.index, [card = watched.card] { return watch_xids(card); });
  }
  for (auto& [index, queue] : queues) gpus_[index].xid_events = queue.answer().value_or(nullptr);
}

HealthWatch::Watched HealthWatch::copy_of(int gpu) {
  const std::scoped_lock lock(mutex_);
  return gpus_.at(gpu);
}

void HealthWatch::remember(int gpu, HealthReading reading) {
  const std::scoped_lock lock(mutex_);
  for (Stay* stay : stays_) {
    if (stay->gpu_ == gpu) stay->xids_.insert(reading.xids.begin(), reading.xids.end());
  }
  gpus_.at(gpu).last = std::move(reading);
}

bool HealthWatch::has_stay_on(int gpu) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count(stays_, gpu, &Stay::gpu_) > 0;
}

HealthWatch::Stay::Stay(HealthWatch& watch, int gpu) : watch_(watch), gpu_(gpu) {
  const std::scoped_lock lock(watch_.mutex_);
  before_ = watch_.gpus_.at(gpu).last;
  watch_.stays_.insert(this);
}

HealthWatch::Stay::~Stay() {
  const std::scoped_lock lock(watch_.mutex_);
  watch_.stays_.erase(this);
}

void HealthWatch::Stay::read(Evidence& evidence) {
  const std::scoped_lock in_turn(watch_.stay_readings_.at(gpu_));
  std::optional<HealthReading> now = watch_.next_reading(gpu_).answer();
  if (!now) return quarantine(gpu_, GpuFault::Source::nvml, no_answer, evidence);
  watch_.remember(gpu_, *now);
  now->xids = xids_;
  // The others come from a program, which may be a neighbour's.
  std::erase_if(now->xids, [](int xid) { return !is_hardware_xid(xid); });
  record_health(gpu_, before_, *now, evidence);
}

NvmlQuery<HealthReading> HealthWatch::next_reading(int index) {
  return NvmlQuery<HealthReading>(
      [gpu = copy_of(index)] { return next_health_reading(gpu.card, gpu.xid_events, gpu.last); });
}

std::vector<BusyGpu> HealthWatch::check(const std::vector<Check>& checks) {
  std::vector<NvmlQuery<std::pair<HealthReading, std::string>>> queries;
  queries.reserve(checks.size());
  for (Check check : checks) {
    check.needs_room = check.needs_room && !has_stay_on(check.gpu);
    queries.emplace_back([check, gpu = copy_of(check.gpu), percent = full_percent_] {
      return std::pair(next_health_reading(
                           gpu.card, check.starts_anew || check.is_last ? gpu.xid_events : nullptr, gpu.last),
                       check.needs_room ? why_full(gpu.device, gpu.last, percent) : "");
    });
  }
  std::vector<BusyGpu> busy;
  for (std::size_t at = 0; const Check& check : checks) {
    const auto answer = queries[at++].answer();
    std::string faults = answer ? join(standing_faults(answer->first), "; ") : "it " + no_answer;
    if (faults.empty() && check.is_last)
      faults = join(hardware_events(copy_of(check.gpu).last, answer->first));
    if (!faults.empty()) {
      busy.push_back({check.gpu, BusyGpu::Why::fault, faults});
    } else if (!answer->second.empty() && !has_stay_on(check.gpu)) {  // one may have begun meanwhile
      busy.push_back({check.gpu, BusyGpu::Why::another_program, answer->second});
    }
    if (answer && check.starts_anew) remember(check.gpu, answer->first);
  }
  return busy;
}

void HealthWatch::read_after_cell(const std::vector<int>& gpus, Evidence& evidence) {
  std::map<int, NvmlQuery<HealthReading>> queries;
  for (const int index : gpus) queries.emplace(index, next_reading(index));
  for (auto& [index, query] : queries) {
    if (std::optional<HealthReading> now = query.answer()) {
      record_health(index, copy_of(index).last, *now, evidence);
      remember(index, *std::move(now));
    } else {
      quarantine(index, GpuFault::Source::nvml, no_answer, evidence);
    }
  }
}

}  // namespace gauntlet::node
