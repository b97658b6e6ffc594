#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/suite.hpp"

namespace gauntlet::diagnose {

struct Diagnosis {
  Cause cause = Cause::test_failure;
  std::string detail{};    // a finer cause
  std::string evidence{};  // the line that shows it
  std::string advice{};
  bool is_echo = false;  // it says only that a peer went away, or is a mere hint
};

// The first real error in a log. Where no rule knows one, the cause is `test-failure`.
Diagnosis diagnose_log(std::string_view log, std::span<const CauseRule> own_rules = {});

// Why this is no regular expression, or "".
std::string why_pattern_is_invalid(const std::string& pattern);

}  // namespace gauntlet::diagnose
