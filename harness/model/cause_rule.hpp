#pragma once

#include <string>

#include "model/outcome.hpp"

namespace gauntlet {

// A user's own row of the cause table.
struct CauseRule {
  std::string pattern;  // RE2, searched for in each line
  Cause cause = Cause::test_failure;
  std::string detail{};
  std::string advice{};
};

}  // namespace gauntlet
