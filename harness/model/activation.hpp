#pragma once

#include <string>
#include <vector>

#include "model/job.hpp"

namespace gauntlet::inline model {

// A suite's `activate:` snippet with the variables that it is run with.
struct Activation {
  std::string script{};
  std::vector<Variable> variables{};

  // Equal for equal activations, and "" where there is no snippet.
  std::string key() const;
};

// For discovery and builds, which many cells share: the snippet sees the axes that mean `cuda` and `nccl`,
// and those that it mentions.
Activation shared_activation(const Job& job);

// For a command, whose snippet may call a script that reads any axis.
Activation full_activation(const Job& job);

}  // namespace gauntlet::inline model
