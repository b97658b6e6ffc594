#include "results/hardware.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/text.hpp"

namespace gauntlet::results {
namespace {

bool has_all(std::string_view values, std::string_view wanted) {
  const auto present = split(values, '+');
  const auto is_present = [&](std::string_view value) { return std::ranges::count(present, value) > 0; };
  return wanted.empty() || std::ranges::all_of(split(wanted, '+'), is_present);
}

std::string_view fact(const Outcome& outcome, const std::string& name) {
  for (const auto* facts : {&outcome.observed, &outcome.declared}) {
    if (const auto found = facts->find(name); found != facts->end()) return found->second;
  }
  return {};
}

std::string driver_branches(std::string_view versions) {
  std::set<std::string_view> branches;
  for (const std::string_view version : split(versions, '+'))
    branches.insert(version.substr(0, version.find('.')));
  return join(branches, "+");
}

// An empty name stands for every node, and capability 0 for every GPU.
Hardware hardware_among(const Inventory& inventory, std::string_view node_name, int capability) {
  std::set<std::string> gpus;
  std::set<std::string> drivers;
  for (const NodeInventory& node : inventory.nodes) {
    if (!node_name.empty() && node.name != node_name) continue;
    for (const Gpu& gpu : node.gpus) {
      if (capability != 0 && gpu.capability != capability) continue;
      gpus.insert(gpu.name.empty() ? Target{.capability = gpu.capability}.text() : gpu.name);
      if (!node.driver.empty()) drivers.insert(node.driver.text());
    }
  }
  if (gpus.empty() && capability != 0) return hardware_among(inventory, node_name, 0);
  return {join(gpus, "+"), driver_branches(join(drivers, "+"))};
}

int named_capability(const RunInfo& info, const Cell& cell) {
  const Value* arch = value_with_meaning(info, cell, "arch");
  if (arch == nullptr || value_with_meaning(info, cell, "gpu") != nullptr) return 0;
  const auto target = Target::parse(arch->text);
  return target && !target->ptx ? target->capability : 0;
}

}  // namespace

std::string Hardware::text() const {
  if (driver.empty()) return gpu;
  return gpu + (gpu.empty() ? "driver " : ", driver ") + driver;
}

bool Hardware::has_gpus_of(const Hardware& other) const {
  return has_all(gpu, other.gpu);
}

bool Hardware::has_drivers_of(const Hardware& other) const {
  return has_all(driver, other.driver);
}

Hardware hardware_of(const Inventory& inventory) {
  return hardware_among(inventory, {}, 0);
}

std::vector<Hardware> hardware_of_cells(const RunRecord& record) {
  std::map<std::tuple<int, std::string_view, int>, Hardware> in_inventory;
  const auto of_cell = [&](const CellResult& result) -> Hardware {
    if (result.gpu_use == GpuUse::hidden) return {};
    const Outcome& outcome = result.outcome;
    std::string_view gpu = fact(outcome, "gpu");
    if (gpu.empty()) gpu = fact(outcome, "gpu_arch");
    if (!gpu.empty()) return {std::string(gpu), driver_branches(fact(outcome, "driver"))};

    const auto node = outcome.places.size() == 1 ? outcome.places.front().node : std::string_view();
    const int capability = named_capability(record.info_of(result), result.cell);
    const auto [known, is_new] = in_inventory.try_emplace({result.source, node, capability});
    if (is_new) known->second = hardware_among(record.info_of(result).inventory, node, capability);
    return known->second;
  };
  std::vector<Hardware> hardware(record.cells.size());
  std::ranges::transform(record.cells, hardware.begin(), of_cell);
  return hardware;
}

}  // namespace gauntlet::results
