#pragma once

#include <set>
#include <string>
#include <string_view>

#include "model/version.hpp"

namespace gauntlet::diagnose {

// What NCCL's own log says that it did.
struct NcclEvidence {
  struct Route {
    std::string transport;  // as the axis spells it, where it is one of the axis's
    std::string words;      // as NCCL does: "P2P/CUMEM"
    bool is_network = false;

    auto operator<=>(const Route&) const = default;
  };

  struct Call {
    std::string collective;  // "all_reduce"; empty before NCCL 2.23
    std::string algorithm;   // in lower case; NCCL's number before 2.24
    std::string protocol;

    auto operator<=>(const Call&) const = default;
  };

  Version version{};
  std::set<Route> routes{};
  std::set<Call> calls{};
  std::set<std::string> network_cards{};
  bool gpu_direct = false;
  std::string warnings{};  // whole lines
};

// Adds what these lines show. They come from NCCL_DEBUG=INFO with the subsystems INIT and TUNING.
void read_nccl_log(std::string_view log, NcclEvidence& evidence);

}  // namespace gauntlet::diagnose
