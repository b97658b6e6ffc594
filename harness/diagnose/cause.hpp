#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/outcome.hpp"

namespace gauntlet {

struct Diagnosis {
  Cause cause = Cause::test_failure;
  std::string detail{};    // a finer cause
  std::string evidence{};  // the line that shows it
  std::string advice{};
};

// The first real error in a log, or nothing if no rule knows one.
std::optional<Diagnosis> diagnose_log(std::string_view log);

}  // namespace gauntlet
