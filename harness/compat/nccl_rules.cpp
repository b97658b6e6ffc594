#include "compat/nccl_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"

namespace gauntlet::compat {
namespace {

template <typename Table>
int number_in(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Table::value_type::name);
  return found == table.end() ? -1 : static_cast<int>(found - table.begin());
}

bool is_network(std::string_view transport) {
  return std::ranges::count(networks, transport) > 0;
}

bool is_float8(const Needs& needs) {
  return needs.kernel && needs.kernel->dtype.starts_with("float8");
}

std::string why_collective_cannot(const NcclChoice& choice, const KernelRequest& kernel) {
  std::vector<std::string_view> usable;
  for (const Algorithm& algorithm : algorithms) {
    if (algorithm_serves(algorithm.name, kernel.collective)) usable.push_back(algorithm.name);
  }
  if (usable.empty() && !(choice.algorithm.empty() && choice.protocol.empty())) {
    return fmt::format(
        "{} is made of sends and receives, which have no algorithm or protocol to choose; use auto",
        kernel.collective);
  }
  if (!choice.algorithm.empty() && !algorithm_serves(choice.algorithm, kernel.collective)) {
    return fmt::format("NCCL has no {} algorithm for {}; it has {}", choice.algorithm, kernel.collective,
                       join(usable));
  }
  if (choice.algorithm == "pat" && kernel.op == "avg") return "pat cannot scale, as avg needs; use ring";
  return {};
}

std::string why_algorithm_cannot(const Needs& needs, const RankLayout& layout) {
  const NcclChoice& choice = needs.choice;
  if (choice.algorithm == "pat" && layout.ranks_per_node > 1) {
    const bool can_pose = layout.may_pose_as_hosts && (!needs.kernel || needs.kernel->layout == "process") &&
                          (choice.transport.empty() || is_network(choice.transport));
    if (!can_pose) {
      return "pat needs one rank on each node; make nodes equal to devices, or use --share-gpus with "
             "transport: socket and layout: process";
    }
  }
  if ((choice.algorithm == "nvls_tree" || choice.algorithm.starts_with("collnet")) && layout.nodes == 1) {
    return fmt::format("{} joins nodes, so it needs nodes: 2 or more", choice.algorithm);
  }
  if (choice.algorithm.starts_with("nvls") && layout.ranks_per_node == 1) {
    return fmt::format("{} needs several GPUs on each node", choice.algorithm);
  }
  return {};
}

}  // namespace

int algorithm_number(std::string_view name) {
  return number_in(algorithms, name);
}

int protocol_number(std::string_view name) {
  return number_in(protocols, name);
}

bool algorithm_serves(std::string_view algorithm, std::string_view collective) {
  const int number = algorithm_number(algorithm);
  return number >= 0 && !collective.empty() &&
         std::ranges::count(algorithms[number].collectives, collective) > 0;
}

std::string why_nccl_cannot(const Needs& needs) {
  const NcclChoice& choice = needs.choice;
  if (needs.kernel) {
    if (std::string why = why_collective_cannot(choice, *needs.kernel); !why.empty()) return why;
  }
  const int algorithm = algorithm_number(choice.algorithm);
  if (algorithm >= 0 && !algorithms[algorithm].has_low_latency_protocols &&
      choice.protocol.starts_with("ll")) {
    return fmt::format("{} has only the simple protocol; ring and tree have {}", choice.algorithm,
                       choice.protocol);
  }
  if (choice.algorithm.starts_with("nvls") && !choice.transport.empty() && choice.transport != "p2p") {
    return fmt::format("{} goes over NVLink, never over {}; use transport: auto", choice.algorithm,
                       choice.transport);
  }
  if (is_network(choice.transport) && !choice.network.empty() && choice.network != choice.transport) {
    return fmt::format("transport {} also joins the nodes, so the network cannot be {}", choice.transport,
                       choice.network);
  }
  return {};
}

std::string why_nccl_cannot(const Needs& needs, const RankLayout& layout) {
  const NcclChoice& choice = needs.choice;
  if (choice.names_anything() && layout.nodes * layout.ranks_per_node == 1) {
    return "one rank uses no transport, algorithm or protocol; use devices: 2 or more";
  }
  if (!choice.network.empty() && layout.nodes == 1) {
    return "a network joins nodes, so it needs nodes: 2 or more; on one node, name a transport";
  }
  if (!choice.transport.empty() && !is_network(choice.transport) && layout.ranks_per_node == 1) {
    return fmt::format("{} joins GPUs of one node, and this cell has one GPU on each", choice.transport);
  }
  return why_algorithm_cannot(needs, layout);
}

std::string why_nccl_is_too_old(const Needs& needs, const Version& nccl) {
  const auto need = [&](std::string_view what, int minor) -> std::string {
    const Version floor{2, minor};
    if (nccl.empty() || nccl >= floor.first(nccl.size())) return {};
    return fmt::format("{} needs NCCL {} or newer, not {}", what, floor.text(), nccl.text());
  };
  if (const int algorithm = algorithm_number(needs.choice.algorithm); algorithm >= 0) {
    if (auto why = need(needs.choice.algorithm, algorithms[algorithm].first_nccl_minor); !why.empty())
      return why;
  }
  if (!needs.kernel) return {};
  if (is_float8(needs)) return need(needs.kernel->dtype, 24);
  if (needs.kernel->op == "avg" || needs.kernel->dtype == "bfloat16") return need("avg or bfloat16", 10);
  return needs.kernel->graph == "none" ? "" : need("capturing a graph", 9);
}

std::string why_gpu_is_too_old(const Needs& needs, int capability) {
  if (capability >= 90) return {};
  if (is_float8(needs) && !needs.kernel->op.empty()) return "NCCL reduces float8 only on sm_90 and newer";
  return needs.choice.algorithm.starts_with("nvls") ? "nvls needs sm_90 or newer" : "";
}

}  // namespace gauntlet::compat
