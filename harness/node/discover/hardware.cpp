#include "node/discover/hardware.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "model/text.hpp"
#include "node/discover/nvml.hpp"
#include "process/files.hpp"

namespace gauntlet::node {
namespace {

std::vector<int> cpus_near(Nvml::Device device) {
  constexpr int word_bits = 64;
  std::array<unsigned long, 32> mask{};
  Nvml::instance().call("nvmlDeviceGetCpuAffinity", device, static_cast<unsigned>(mask.size()), mask.data());
  std::vector<int> cpus;
  for (int cpu = 0; cpu < word_bits * std::ssize(mask); ++cpu) {
    if ((mask[cpu / word_bits] >> cpu % word_bits & 1) != 0) cpus.push_back(cpu);
  }
  return cpus;
}

// NVML counts in PCI order.
void list_gpus(const Nvml& nvml, NodeInventory& node) {
  unsigned count = 0;
  nvml.call("nvmlDeviceGetCount_v2", &count);
  for (int index = 0; index < static_cast<int>(count); ++index) {
    Nvml::Device device = nvml.device(index);
    int major = 0;
    int minor = 0;
    if (const int code = nvml.call("nvmlDeviceGetCudaComputeCapability", device, &major, &minor);
        code != Nvml::success) {
      node.gpu_problem = fmt::format("GPU {} does not answer: {}", index, nvml.error_text(code));
      continue;
    }
    unsigned partitioned = 0;
    unsigned pending = 0;
    if (nvml.call("nvmlDeviceGetMigMode", device, &partitioned, &pending) == Nvml::success &&
        partitioned != 0) {
      node.gpu_problem = fmt::format("GPU {} is in MIG mode, and Gauntlet uses only whole GPUs", index);
      continue;
    }
    std::array<unsigned long long, 3> total_free_used{};
    nvml.call("nvmlDeviceGetMemoryInfo", device, total_free_used.data());
    node.gpus.push_back({.index = index,
                         .name = nvml.text("nvmlDeviceGetName", device),
                         .capability = 10 * major + minor,
                         .uuid = nvml.text("nvmlDeviceGetUUID", device),
                         .memory_mib = static_cast<int>(total_free_used[0] >> 20),
                         .near_cpus = cpus_near(device)});
  }
}

void find_gpu_links(const Nvml& nvml, NodeInventory& node) {
  const auto has_peer = [&](Nvml::Device from, Nvml::Device to, int ability) {
    int status = -1;
    return nvml.call("nvmlDeviceGetP2PStatus", from, to, ability, &status) == Nvml::success && status == 0;
  };
  constexpr int by_reading = 0;
  constexpr int by_nvlink = 2;
  if (node.gpus.size() < 2) return;
  node.p2p = true;
  for (Gpu& gpu : node.gpus) {
    for (const Gpu& other : node.gpus) {
      Nvml::Device from = nvml.device(gpu.index);
      Nvml::Device to = nvml.device(other.index);
      int pcie_level = 0;  // from 0 on one board, in tens, to 50 across processors
      if (from == to || has_peer(from, to, by_nvlink)) {
        gpu.distances.push_back(0);
      } else {
        nvml.call("nvmlDeviceGetTopologyCommonAncestor", from, to, &pcie_level);
        gpu.distances.push_back(1 + pcie_level / 10);
      }
      node.p2p = node.p2p && (from == to || has_peer(from, to, by_reading));
    }
  }
}

bool has_active_verbs_port() {
  // Containers show the host's ports in /sys even where they cannot open them.
  if (process::glob_paths("/dev/infiniband", "uverbs*").empty()) return false;
  return std::ranges::any_of(process::glob_paths("/sys/class/infiniband", "*/ports/*"), [](const auto& port) {
    const std::string layer = process::read_if_present(port / "link_layer");
    return process::read_if_present(port / "state").starts_with("4") &&
           (layer.starts_with("InfiniBand") || layer.starts_with("Ethernet"));
  });
}

}  // namespace

std::vector<int> granted_cpus(const std::vector<Grant>& grants) {
  std::set<int> cpus;
  for (const Grant& grant : grants) cpus.insert(grant.cpus.begin(), grant.cpus.end());
  return {cpus.begin(), cpus.end()};
}

std::vector<Gpu> granted_gpus(const std::vector<Gpu>& gpus, const std::vector<Grant>& grants) {
  std::set<int> granted;
  for (const Grant& grant : grants) {
    if (!grant.visible_devices) return gpus;
    // As CUDA does, read indices or the starts of UUIDs up to the first that names nothing.
    for (const std::string_view untrimmed : split(*grant.visible_devices, ',')) {
      const std::string_view entry = trim(untrimmed);
      const auto index = parse_number<int>(entry);
      const auto found = std::ranges::find_if(gpus, [&](const Gpu& gpu) {
        return index == gpu.index || (entry.starts_with("GPU-") && gpu.uuid.starts_with(entry));
      });
      if (found == gpus.end()) break;
      granted.insert(found->index);
    }
  }
  std::vector<Gpu> kept;
  std::ranges::copy_if(gpus, std::back_inserter(kept),
                       [&](const Gpu& gpu) { return granted.contains(gpu.index); });
  return kept;
}

NodeInventory survey_hardware(const std::vector<Grant>& grants) {
  const std::vector<int> cpus = granted_cpus(grants);
  const Nvml& nvml = Nvml::instance();
  NodeInventory node{.name = host_name(),
                     .cpus = static_cast<int>(cpus.size()),
                     .gpu_problem = nvml.problem(),
                     .ib = has_active_verbs_port()};
  if (!nvml.problem().empty()) return node;

  node.driver = Version::parse(nvml.text("nvmlSystemGetDriverVersion")).value_or(Version{});
  if (int cuda = 0; nvml.call("nvmlSystemGetCudaDriverVersion_v2", &cuda) == Nvml::success) {
    node.driver_cuda = Version::of_cuda_number(cuda);
  }
  list_gpus(nvml, node);
  const bool had_gpus = !node.gpus.empty();
  node.gpus = granted_gpus(node.gpus, grants);
  if (had_gpus && node.gpus.empty()) node.gpu_problem = "CUDA_VISIBLE_DEVICES hides them all";
  for (Gpu& gpu : node.gpus)
    std::erase_if(gpu.near_cpus, [&](int cpu) { return !std::ranges::binary_search(cpus, cpu); });
  find_gpu_links(nvml, node);
  return node;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace gauntlet::node
