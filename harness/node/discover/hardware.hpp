#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/inventory.hpp"

namespace gauntlet::node {

// What the launcher gave one rank.
struct Grant {
  std::vector<int> cpus{};
  std::optional<std::string> visible_devices{};  // CUDA_VISIBLE_DEVICES, where it is set
};

std::vector<int> granted_cpus(const std::vector<Grant>& grants);

// The GPUs that CUDA_VISIBLE_DEVICES lets any of the ranks see, in PCI order.
std::vector<Gpu> granted_gpus(const std::vector<Gpu>& gpus, const std::vector<Grant>& grants);

// This machine's driver, links, and the CPUs and GPUs that were granted to its ranks.
NodeInventory survey_hardware(const std::vector<Grant>& grants);

std::string host_name();

}  // namespace gauntlet::node
