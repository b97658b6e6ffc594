#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/problem.hpp"
#include "model/suite.hpp"

namespace gauntlet::diagnose {

// The first real error in a log. Where no rule knows one, the cause is `test-failure`.
Diagnosis diagnose_log(std::string_view log, std::span<const CauseRule> own_rules = {});

// Why this is no regular expression, or "".
std::string why_pattern_is_invalid(const std::string& pattern);

}  // namespace gauntlet::diagnose
