#pragma once

#include <functional>
#include <vector>

#include "model/outcome.hpp"

namespace gauntlet::node {

// Gets each test as it is read, so that a large report is never held twice.
using TestSink = std::function<void(TestCase)>;

// What a test runner's report says beside its tests.
struct ReportExtras {
  std::vector<Metric> metrics{};
  std::vector<TestCase> runner_errors{};  // failures outside any test, such as a file that did not import
  bool is_cut_short = false;              // the runner quit before it had run all of its tests
};

}  // namespace gauntlet::node
