#include "node/health/health.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/text.hpp"

namespace gauntlet::node {
namespace {

// A bad access or instruction (13, 31, 69), and the clean-up after a process that faulted, hung or was
// killed (8, 43, 45, 109).
constexpr std::array applications_own_xids{8, 13, 31, 43, 45, 69, 109};

constexpr std::array<std::pair<std::uint64_t, const char*>, 5> throttles{{{0x4, "power cap"},
                                                                          {0x8, "hardware slowdown"},
                                                                          {0x20, "thermal limit"},
                                                                          {0x40, "overheating"},
                                                                          {0x80, "power brake"}}};

std::vector<std::string> hardware_events(const HealthReading& before, const HealthReading& after) {
  std::vector<std::string> events;
  if (after.is_lost) events.emplace_back("that it has fallen off the bus");
  for (const int xid : after.xids) {
    if (std::ranges::count(applications_own_xids, xid) == 0) events.push_back(fmt::format("Xid {}", xid));
  }
  for (const auto& [counter, noun] :
       {std::pair{&HealthReading::uncorrectable_ecc_errors, "uncorrectable ECC error"},
        {&HealthReading::rows_remapped, "remapped row"},
        {&HealthReading::remapping_failures, "failed row remapping"},
        {&HealthReading::nvlink_recoveries, "NVLink recovery event"}}) {
    if (after.*counter > before.*counter) events.push_back(counted(after.*counter - before.*counter, noun));
  }
  return events;
}

// With several GPUs, the worst of them is kept.
void record_state(const HealthReading& before, const HealthReading& after, Evidence& evidence) {
  auto& observed = evidence.observed;
  const auto keep_most = [&](const char* name, std::uint64_t value) {
    if (value > (observed.contains(name) ? parse_number<std::uint64_t>(observed[name]).value_or(0) : 0))
      observed[name] = std::to_string(value);
  };
  keep_most("celsius", after.celsius);
  keep_most("nvlink_corrected_errors",
            after.nvlink_corrected_errors -
                std::min(before.nvlink_corrected_errors, after.nvlink_corrected_errors));
  if (after.pcie_width < after.pcie_full_width) {
    observed["pcie"] = fmt::format("x{} of x{}", after.pcie_width, after.pcie_full_width);
  } else if (after.pcie_width > 0) {
    observed.try_emplace("pcie", fmt::format("x{}", after.pcie_width));
  }
  std::vector<std::string_view> reasons;
  for (const auto& [bit, name] : throttles) {
    if ((after.throttle_reasons & bit) != 0) reasons.emplace_back(name);
  }
  if (!reasons.empty()) observed["throttled_by"] = join(reasons, "+");
  if (!after.xids.empty()) observed["xid"] = std::to_string(after.xids.front());
}

void add_shares_of_nominal(const HealthReading& gpu, Evidence& evidence) {
  for (Metric metric : std::vector(evidence.metrics)) {
    const bool is_memory = metric.name == "read_bandwidth" || metric.name == "write_bandwidth" ||
                           metric.name == "copy_bandwidth";
    const bool is_pcie = metric.name == "host_to_device" || metric.name == "device_to_host";
    const double nominal = is_memory ? gpu.nominal_memory_gb_per_second
                           : is_pcie ? gpu.nominal_pcie_gb_per_second
                                     : 0;
    if (nominal <= 0) continue;
    evidence.metrics.push_back({metric.name + "_of_nominal", 100 * metric.value / nominal, "%",
                                std::move(metric.labels), 100 * metric.noise / nominal});
  }
}

}  // namespace

void record_health(int gpu, const HealthReading& before, const HealthReading& after, Evidence& evidence) {
  record_state(before, after, evidence);
  if (gpu == evidence.place.gpus.front()) add_shares_of_nominal(after, evidence);
  const std::vector<std::string> events = hardware_events(before, after);
  if (!events.empty())
    evidence.gpu_faults.push_back({gpu, fmt::format("GPU {} reported {}", gpu, join(events))});
}

}  // namespace gauntlet::node
