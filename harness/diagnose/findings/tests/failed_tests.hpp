#pragma once

// The tests of one suite that failed anywhere, and what became of them in each cell.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "diagnose/findings/observation.hpp"
#include "model/shared_lists.hpp"

namespace gauntlet::diagnose {

// Tests whose errors arose in the same way in the same rows, and that passed in the same rows.
struct AlikeTests {
  Cause cause = Cause::test_failure;
  std::uint32_t origin = 0;  // equal for errors that arose in the same way
  SharedLists::List failed = 0;
  SharedLists::List passed = 0;
  bool has_other_results = false;      // in some row they were flaky, or failed in another way
  std::vector<std::uint32_t> tests{};  // indices into the ids
  std::size_t failures = 0;
};

struct FailedTests {
  std::vector<std::string> ids;
  std::vector<AlikeTests> groups;  // in the order of their first failures
  SharedLists rows;

  // For each row, the smallest hashes of the tests that ran in it. Rows that share many tests share some.
  std::vector<std::vector<std::uint64_t>> samples;
};

// An error arose at the innermost place of its traceback. Where that is the test itself or unknown, errors
// with the same words go together. Excused failures are left out.
FailedTests find_failed_tests(std::span<const Observation> rows);

}  // namespace gauntlet::diagnose
