#pragma once

#include <span>

#include "model/suite.hpp"
#include "model/tests.hpp"

namespace gauntlet::node {

// The cause of one failed test, from its own message and text.
Diagnosis diagnose_test(const TestCase& test, std::span<const CauseRule> own_rules);

}  // namespace gauntlet::node
