#pragma once

// Under which conditions failed tests fail, judged by the results of those tests alone.

#include <vector>

#include "diagnose/findings/findings.hpp"
#include "diagnose/findings/row_set.hpp"
#include "diagnose/findings/tests/failed_tests.hpp"

namespace gauntlet::diagnose {

// Tests whose errors have one origin and one condition.
struct TestCondition {
  enum class Kind {
    found,       // `finding` has the terms or places, and a text that starts with "fails"
    everywhere,  // they failed in every cell that ran them
    no_pass,     // there is no pass to compare with
    no_pattern,
    not_sought,  // there were too many others
  };

  Kind kind = Kind::found;
  Finding finding{};
  std::vector<const AlikeTests*> members{};
  RowSet failed{};
  RowSet passed{};
  std::size_t example_row = 0;  // in which the first member failed
};

std::vector<TestCondition> find_test_conditions(const std::vector<Observation>& rows,
                                                const FailedTests& tests, ObservedVersions versions);

}  // namespace gauntlet::diagnose
