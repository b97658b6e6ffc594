#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/version.hpp"

namespace gauntlet::inline model {

struct Gpu {
  int index = 0;  // in PCI order, as CUDA_VISIBLE_DEVICES counts them
  std::string name{};
  int capability = 0;  // 90 for sm_90
  std::string uuid{};
  int memory_mib = 0;
  std::vector<int> distances{};  // to each GPU of the node's list, from 0 for NVLink; empty if not known
  std::vector<int> near_cpus{};
};

struct Toolkit {
  Version version{};    // major.minor, and the update where it is known
  std::string root{};   // empty where the toolkit is only declared, or known from the cache
  std::string nvcc{};   // empty where it has no compiler
  std::string build{};  // the compiler's own version, such as 12.8.93

  // What its compiler says that it can build for; empty where it was not asked.
  std::vector<int> capabilities{};

  // The toolkit is not installed, but the cache holds workers that it built for these targets.
  std::vector<std::string> cached_targets{};

  // The folder of its forward-compatibility driver (cuda-compat), if it has one.
  std::string compat_folder{};

  bool operator==(const Toolkit&) const = default;
};

struct NcclLibrary {
  Version version{};
  std::string path{};  // empty where it is only declared
  Version cuda{};      // the toolkit that built it, where known

  bool operator==(const NcclLibrary&) const = default;
};

// What an environment offers, the default one first.
struct Software {
  std::vector<Toolkit> toolkits{};
  std::vector<NcclLibrary> nccls{};
  std::string activation_error{};

  bool operator==(const Software&) const = default;
};

struct NodeInventory {
  std::string name{};
  int cpus = 1;
  Version driver{};
  Version driver_cuda{};  // the newest CUDA that the driver says it runs; empty where it was not asked
  std::vector<Gpu> gpus{};
  std::string gpu_problem{};  // why GPUs could not be listed or used
  bool p2p = false;           // every pair of its GPUs has peer access
  bool ib = false;            // it has an active InfiniBand or RoCE port
  Software software{};
  std::map<std::string, Software> activated{};  // under each `activate:` snippet, by activation key

  const Software& software_under(const std::string& activation) const {
    const auto found = activated.find(activation);
    return found == activated.end() ? software : found->second;
  }
};

using NodesByName = std::map<std::string_view, const NodeInventory*>;

struct Inventory {
  std::vector<NodeInventory> nodes{};
  bool declared = false;  // read from a file rather than found

  NodesByName by_name() const {
    NodesByName named;
    for (const NodeInventory& node : nodes) named.emplace(node.name, &node);
    return named;
  }
};

}  // namespace gauntlet::inline model
