#pragma once

#include <optional>
#include <string>

#include "schedule/planning/fitting.hpp"

namespace gauntlet::schedule {

struct StackQuery {
  const Job& job;
  const NodeInventory& node;
  std::string activation;
  bool declared = false;
  int capability = 0;  // 0 for a cell that holds no GPU
  int ranks = 0;
  bool shared_gpu = false;
  std::string_view gpu_name{};
};

// The toolkit, build target and NCCL for a cell on one node. Where the cell names a version it gets the
// newest that matches and works, and otherwise the node's first that works. A command with a bundled toolkit
// gets no NCCL where none of the node's will do, and must then bring its own.
std::optional<Stack> choose_stack(const StackQuery& query, Mismatch& mismatch);

}  // namespace gauntlet::schedule
