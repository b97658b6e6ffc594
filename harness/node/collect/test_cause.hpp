#pragma once

#include <span>

#include "model/suite.hpp"
#include "model/tests/tests.hpp"
#include "node/task.hpp"

namespace gauntlet::node {

// The cause of one failed test, from its own message and text.
Diagnosis diagnose_test(const TestCase& test, std::span<const CauseRule> own_rules);

// A result as the runner gave it, made ready to leave the node: located, masked, cut to size and diagnosed.
TestCase prepared_test(const Task& task, TestCase test);

}  // namespace gauntlet::node
