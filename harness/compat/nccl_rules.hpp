#pragma once

#include <string>
#include <string_view>

#include "compat/nccl_choices.hpp"
#include "model/job.hpp"

namespace gauntlet::compat {

// NCCL's own numbers; -1 for the empty name.
int algorithm_number(std::string_view name);
int protocol_number(std::string_view name);

// Whether the algorithm is one of those that the collective, such as "all_gather", can use.
bool algorithm_serves(std::string_view algorithm, std::string_view collective);

struct RankLayout {
  int nodes = 1;
  int ranks_per_node = 1;
  bool may_pose_as_hosts = false;  // under --share-gpus, a rank can present itself as a node
};

// Why NCCL can never do what the cell names, with the remedy; "" if it can.
std::string why_nccl_cannot(const Needs& needs);
std::string why_nccl_cannot(const Needs& needs, const RankLayout& layout);

// Why an NCCL of this version, which may be partial or empty, cannot; "" if it may.
std::string why_nccl_is_too_old(const Needs& needs, const Version& nccl);

// Why the kernel cannot run on a GPU of this capability; "" if it can.
std::string why_gpu_is_too_old(const Needs& needs, int capability);

}  // namespace gauntlet::compat
