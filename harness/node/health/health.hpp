#pragma once

#include <cstdint>
#include <vector>

#include "model/evidence.hpp"

namespace gauntlet::node {

// What NVML says of one GPU at one moment. Whatever the GPU does not report is 0.
struct HealthReading {
  bool is_lost = false;
  std::vector<int> xids{};  // since the last reading

  // These only ever grow.
  std::uint64_t uncorrectable_ecc_errors = 0;
  std::uint64_t rows_remapped = 0;  // for uncorrectable errors
  std::uint64_t remapping_failures = 0;
  std::uint64_t nvlink_recoveries = 0;
  std::uint64_t nvlink_corrected_errors = 0;

  std::uint64_t throttle_reasons = 0;
  unsigned celsius = 0;
  unsigned pcie_width = 0;
  unsigned pcie_full_width = 0;

  double nominal_memory_gb_per_second = 0;
  double nominal_pcie_gb_per_second = 0;  // one way
};

// Records a GPU's state after a cell, and its speeds against the nominal ones, and the hardware events
// between the two readings.
void record_health(int gpu, const HealthReading& before, const HealthReading& after, Evidence& evidence);

}  // namespace gauntlet::node
