#pragma once

// What NCCL's logs show that a cell used, in the words of the axes.

#include <set>
#include <string>

#include "verdict/checks/checks.hpp"

namespace gauntlet::verdict {

using Names = std::set<std::string>;

struct NcclUse {
  Names transports;
  Names networks;
  Names algorithms;  // of the calls that could have used the named one
  Names protocols;
  bool stays_on_node = false;  // no communicator joins it to the cell's other nodes
};

// On one node of the cell.
NcclUse nccl_use(const PartView& part);

// Only the node of rank 0 may have logged it. Empty if none did.
Version nccl_version_of(std::span<const Evidence> parts);

}  // namespace gauntlet::verdict
