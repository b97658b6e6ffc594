#pragma once

#include <string>
#include <vector>

#include "model/outcome.hpp"

namespace gauntlet::inline model {

struct AxisTerm {
  std::string axis;
  std::vector<std::string> values{};  // any of these, sorted by value

  bool operator==(const AxisTerm&) const = default;
};

// All of the terms hold. With none, it is every cell that ran.
using When = std::vector<AxisTerm>;

// What some cells that failed alike have in common, and no cell that passed has.
struct Finding {
  Cause cause = Cause::test_failure;
  std::string suite{};
  When when{};

  // Where the failure follows a machine rather than an axis: "node-3", "node-3 GPU 5".
  std::vector<std::string> places{};

  std::vector<When> alternatives{};  // other explanations that fit these results just as well
  std::vector<std::string> cell_ids{};
  std::string evidence{};  // of one of the cells
  std::string advice{};
  std::string text{};  // "fails when graph=staged and devices>=2; staged_ex passes"

  // The rest is only for a finding about tests.
  std::vector<std::string> tests{};  // the ids of the first of them
  std::size_t test_count = 0;
  When scope{};  // outside it, no cell has run these tests

  // One cell in which the first test failed, the finding's first tests that failed there, and the place.
  std::string example_cell{};
  std::vector<std::string> example_tests{};
  std::string file{};
  int line = 0;
  std::string reproduce{};
};

// A GPU, link or node that is wrong or slow where its like are not.
struct Suspect {
  std::string unit;  // "node-3/gpu5", "node-3/gpu2+gpu5", "node-3" or "node-3+node-7"
  std::string why;
};

}  // namespace gauntlet::inline model
