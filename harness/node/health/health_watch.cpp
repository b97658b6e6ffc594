#include "node/health/health_watch.hpp"

#include <array>

#include "node/discover/nvml.hpp"

namespace gauntlet::node {
namespace {

// nvmlFieldValue_t and nvmlEventData_t.
struct FieldValue {
  unsigned id = 0;
  unsigned scope = 0;
  long long timestamp = 0;
  long long latency = 0;
  int type = 0;
  int result = -1;
  unsigned long long value = 0;
};

struct XidEvent {
  Nvml::Device device = nullptr;
  unsigned long long type = 0;
  unsigned long long xid = 0;
  std::array<unsigned, 2> instances{};
};

struct Counter {
  unsigned field;
  std::uint64_t HealthReading::* total;
};

constexpr std::array counters{Counter{4, &HealthReading::uncorrectable_ecc_errors},
                              Counter{143, &HealthReading::rows_remapped},
                              Counter{145, &HealthReading::remapping_failures},
                              Counter{59, &HealthReading::nvlink_recoveries},
                              Counter{38, &HealthReading::nvlink_corrected_errors},
                              Counter{45, &HealthReading::nvlink_corrected_errors}};

template <typename... Arguments>
unsigned number_of(const char* function, Arguments... arguments) {
  unsigned number = 0;
  return Nvml::instance().call(function, arguments..., &number) == Nvml::success ? number : 0;
}

void read_counters(Nvml::Device device, HealthReading& reading) {
  std::array<FieldValue, counters.size()> values;
  for (std::size_t at = 0; at < counters.size(); ++at) values[at].id = counters[at].field;
  Nvml::instance().call("nvmlDeviceGetFieldValues", device, static_cast<int>(values.size()), values.data());
  constexpr int unsigned_int = 1;
  for (std::size_t at = 0; at < counters.size(); ++at) {
    if (values[at].result != Nvml::success) continue;
    reading.*counters[at].total +=
        values[at].type == unsigned_int ? static_cast<unsigned>(values[at].value) : values[at].value;
  }
}

void read_nominal_rates(Nvml::Device device, HealthReading& reading) {
  constexpr int memory_clock = 2;
  const double transfers_per_second = 2e6 * number_of("nvmlDeviceGetMaxClockInfo", device, memory_clock);
  reading.nominal_memory_gb_per_second =
      transfers_per_second * number_of("nvmlDeviceGetMemoryBusWidth", device) / 8e9;
  constexpr std::array gb_per_lane{0.0, 0.25, 0.5, 0.985, 1.969, 3.938, 7.563};
  const unsigned generation = number_of("nvmlDeviceGetMaxPcieLinkGeneration", device);
  reading.pcie_full_width = number_of("nvmlDeviceGetMaxPcieLinkWidth", device);
  if (generation < gb_per_lane.size())
    reading.nominal_pcie_gb_per_second = gb_per_lane[generation] * reading.pcie_full_width;
}

// What never changes is taken over from the last reading.
HealthReading read_health(Nvml::Device device, void* xid_events, const HealthReading& last) {
  const Nvml& nvml = Nvml::instance();
  HealthReading reading{.pcie_full_width = last.pcie_full_width,
                        .nominal_memory_gb_per_second = last.nominal_memory_gb_per_second,
                        .nominal_pcie_gb_per_second = last.nominal_pcie_gb_per_second};
  constexpr int gpu_is_lost = 15;
  constexpr int sensor_on_the_die = 0;
  constexpr std::size_t most_xids = 16;
  reading.is_lost =
      nvml.call("nvmlDeviceGetTemperature", device, sensor_on_the_die, &reading.celsius) == gpu_is_lost;
  for (XidEvent event; xid_events != nullptr && reading.xids.size() < most_xids &&
                       nvml.call("nvmlEventSetWait_v2", xid_events, &event, 0U) == Nvml::success;) {
    reading.xids.push_back(static_cast<int>(event.xid));
  }
  read_counters(device, reading);
  nvml.call("nvmlDeviceGetCurrentClocksThrottleReasons", device, &reading.throttle_reasons);
  reading.pcie_width = number_of("nvmlDeviceGetCurrPcieLinkWidth", device);
  return reading;
}

}  // namespace

HealthWatch::HealthWatch(const std::vector<Gpu>& gpus) {
  for (const Gpu& gpu : gpus) {
    const Nvml& nvml = Nvml::instance();
    Nvml::Device device = nvml.device(gpu.index);
    Watched& watched = gpus_[gpu.index];
    constexpr unsigned long long xid_events = 8;
    if (nvml.call("nvmlEventSetCreate", &watched.xid_events) != Nvml::success ||
        nvml.call("nvmlDeviceRegisterEvents", device, xid_events, watched.xid_events) != Nvml::success) {
      watched.xid_events = nullptr;
    }
    read_nominal_rates(device, watched.last);
    watched.last = read_health(device, watched.xid_events, watched.last);
  }
}

void HealthWatch::read_after_cell(Evidence& evidence) {
  for (const int index : evidence.place.gpus) {
    Watched& gpu = gpus_.at(index);
    HealthReading now = read_health(Nvml::instance().device(index), gpu.xid_events, gpu.last);
    record_health(index, gpu.last, now, evidence);
    gpu.last = std::move(now);
  }
}

}  // namespace gauntlet::node
