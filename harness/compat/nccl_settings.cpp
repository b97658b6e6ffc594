#include "compat/nccl_settings.hpp"

#include <fmt/format.h>

#include "compat/nccl_rules.hpp"
#include "model/text.hpp"

namespace gauntlet::compat {
namespace {

using Settings = std::vector<Variable>;

// Each connection takes the first of P2P, SHM and the network that works, so a transport is chosen by
// switching off those before it.
void add_transport(const NcclChoice& choice, Settings& settings) {
  const std::string& transport = choice.transport;
  const bool within_node = transport == "p2p" || transport == "shm";
  if (!transport.empty()) {
    settings.push_back({"NCCL_P2P_DISABLE", transport == "p2p" ? "0" : "1"});
    settings.push_back({"NCCL_SHM_DISABLE", within_node ? "0" : "1"});
  }
  // By itself NCCL avoids P2P across processors, and prefers a network card that looks faster.
  if (transport == "p2p") settings.push_back({"NCCL_P2P_LEVEL", "SYS"});
  if (within_node) settings.push_back({"NCCL_NET_DISABLE_INTRA", "1"});

  const std::string& network = within_node || transport.empty() ? choice.network : transport;
  if (!network.empty()) settings.push_back({"NCCL_NET", network == "ib" ? "IB" : "Socket"});
  if (network == "ib") settings.push_back({"NCCL_IB_DISABLE", "0"});
  if (!network.empty()) settings.push_back({"NCCL_MNNVL_ENABLE", "0"});
}

// NVLS and CollNet go round the transport. 2 turns NVLS on where the hardware has it.
void add_switch_offloads(const NcclChoice& choice, Settings& settings) {
  if (choice.algorithm.starts_with("nvls")) {
    settings.push_back({"NCCL_NVLS_ENABLE", "2"});
  } else if (!choice.transport.empty()) {
    settings.push_back({"NCCL_NVLS_ENABLE", "0"});
  }
  if (choice.algorithm.starts_with("collnet")) settings.push_back({"NCCL_COLLNET_ENABLE", "1"});
}

// Only the collectives that have the algorithm are named, since any other call would fail. The name is
// given twice because NCCL before 2.24 knows no "collective:" prefix and skips the word that has one.
std::string algorithm_list(const Algorithm& algorithm) {
  if (algorithm.name == "ring") return "Ring";
  std::vector<std::string> entries;
  for (const std::string_view collective : algorithm.collectives) {
    if (collective.empty()) continue;
    entries.push_back(fmt::format("{0}:{1},{1}", join(split(collective, '_'), ""), algorithm.nccl_name));
  }
  return join(entries, ";");
}

void add_algorithm(const NcclSituation& situation, Settings& settings) {
  const NcclChoice& choice = situation.needs.choice;
  if (uses_tuner(situation)) {
    settings.push_back({"NCCL_TUNER_PLUGIN", "STATIC_PLUGIN"});
    if (!choice.algorithm.empty()) settings.push_back({"NCCL_ALGO", ""});
    if (!choice.protocol.empty()) settings.push_back({"NCCL_PROTO", ""});
    return;
  }
  if (const int number = algorithm_number(choice.algorithm); number >= 0) {
    settings.push_back({"NCCL_ALGO", algorithm_list(algorithms[number])});
  }
  if (const int number = protocol_number(choice.protocol); number >= 0) {
    settings.push_back({"NCCL_PROTO", std::string(protocols[number].nccl_name)});
  }
}

}  // namespace

bool allows_ranks_on_one_gpu(const Version& nccl) {
  return nccl.empty() || nccl >= Version{2, 30, 3}.first(nccl.size());
}

bool ranks_pose_as_hosts(const NcclSituation& situation) {
  const Needs& needs = situation.needs;
  if (!needs.kernel || needs.kernel->layout != "process") return false;
  if (needs.choice.algorithm == "pat" && situation.ranks_per_node > 1) return true;
  const bool wants_network = needs.choice.transport == "socket" || needs.choice.transport == "ib";
  return situation.shared_gpu && (wants_network || !allows_ranks_on_one_gpu(situation.version));
}

bool uses_tuner(const NcclSituation& situation) {
  const NcclChoice& choice = situation.needs.choice;
  // With `auto` for both, a site's own tuner stays in place.
  return situation.needs.kernel && !(choice.algorithm.empty() && choice.protocol.empty()) &&
         (situation.version.empty() || situation.version >= Version{2, 22});
}

std::vector<Variable> nccl_settings(const NcclSituation& situation) {
  Settings settings;
  if (situation.needs.kernel && situation.needs.kernel->collective.empty()) return settings;
  add_transport(situation.needs.choice, settings);
  add_switch_offloads(situation.needs.choice, settings);
  add_algorithm(situation, settings);
  if (!situation.shared_gpu || ranks_pose_as_hosts(situation)) return settings;

  settings.push_back({"NCCL_MULTI_RANK_GPU_ENABLE", "1"});
  if (situation.needs.kernel && situation.needs.kernel->layout == "thread") {
    // Threads share a context, so all of their kernels must fit on the GPU at once, each in its own queue.
    settings.insert(settings.end(), {{"NCCL_MAX_CTAS", "4"}, {"CUDA_DEVICE_MAX_CONNECTIONS", "32"}});
  }
  return settings;
}

}  // namespace gauntlet::compat
