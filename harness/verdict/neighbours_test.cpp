#include "verdict/neighbours.hpp"

#include <gtest/gtest.h>

namespace gauntlet::test {
namespace {

TEST(Neighbours, ExcuseOnlyALackOfMemoryOrAMeasurement) {
  const Job job{make_cell("suite", {}), std::make_shared<const Suite>(Suite{.name = "suite"}), Needs{}};
  const auto runs_alone = [&](const std::vector<verdict::Attempt>& attempts) {
    return verdict::must_run_alone(job, attempts);
  };
  const auto attempt = [](std::vector<Problem> problems, std::size_t metrics = 0) {
    return verdict::Attempt{.problems = std::move(problems),
                            .facts = {.metrics = std::vector<Metric>(metrics)}};
  };
  const Problem no_memory{.kind = ProblemKind::run_failed, .cause = Cause::out_of_memory};
  const Problem has_crashed{.kind = ProblemKind::run_failed, .cause = Cause::crash};

  EXPECT_TRUE(runs_alone({attempt({no_memory})}));
  EXPECT_TRUE(runs_alone({attempt({}, 1)}));
  EXPECT_TRUE(runs_alone({attempt({}), attempt({no_memory})}));
  EXPECT_FALSE(runs_alone({attempt({})}));
  EXPECT_FALSE(runs_alone({attempt({has_crashed}, 1)}));
  EXPECT_FALSE(runs_alone({attempt({has_crashed}), attempt({no_memory})}));
  EXPECT_FALSE(runs_alone({attempt({no_memory, {ProblemKind::hardware_fault}})}));
}

}  // namespace
}  // namespace gauntlet::test
