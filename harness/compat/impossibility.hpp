#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/job.hpp"

namespace gauntlet::compat {

struct Impossibility {
  std::string why;
  bool is_discovered = false;  // a value that was `installed` or `present` has a part in it
};

// Why a cell can run on no cluster at all. Where the tables say that its toolkit cannot build its target,
// `some_compiler_builds` may overrule them.
std::optional<Impossibility> find_impossibility(const Needs& needs, bool share_gpus,
                                                const std::function<bool()>& some_compiler_builds = {});

}  // namespace gauntlet::compat
