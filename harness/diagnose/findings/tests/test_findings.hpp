#pragma once

#include <vector>

#include "diagnose/findings/findings.hpp"

namespace gauntlet::diagnose {

// A finding for each set of a suite's tests whose errors arose in the same way and under the same condition,
// the largest first. A cell is a pass only for the tests that passed in it.
std::vector<Finding> explain_tests(const std::vector<Observation>& rows, ObservedVersions versions);

}  // namespace gauntlet::diagnose
