#include "results/storage/migration.hpp"

#include "results/test_records.hpp"

namespace gauntlet::test {
namespace {

// Where the `cuda` of a stored result that records no proof ends up.
std::string cuda_after_reading(Status status, const auto& change) {
  results::RunRecord record = run_of({result_of("a=1", status)});
  const Outcome& outcome = record.cells[0].outcome;
  record.cells[0].outcome.observed = {{"cuda", "12.6"}};
  change(record.info, record.cells[0]);
  results::migrate_result(record.info, record.cells[0]);
  EXPECT_EQ(outcome.status, status);
  return outcome.observed.contains("cuda") ? "observed" : "declared " + outcome.declared.at("cuda");
}

TEST(Migration, TheToolkitOfAnUnwatchedCommandIsOnlyDeclared) {
  for (const Status status : {Status::passed, Status::flaky, Status::failed})
    EXPECT_EQ(cuda_after_reading(status, [](auto&, auto&) {}), "declared 12.6");
}

TEST(Migration, WhatAWorkerTheWitnessOrALaterProbeSawStaysObserved) {
  using enum Status;
  EXPECT_EQ(cuda_after_reading(passed, [](auto&, auto& cell) { cell.is_kernel = true; }), "observed");
  EXPECT_EQ(cuda_after_reading(passed, [](auto&, auto& cell) { cell.outcome.observed["proof"] = "none"; }),
            "observed");
  EXPECT_EQ(cuda_after_reading(passed, [](auto&, auto& cell) { cell.gpu_use = GpuUse::inherited; }),
            "observed");
  EXPECT_EQ(cuda_after_reading(passed, [](auto& info, auto&) { info.inventory.declared = true; }),
            "observed");
  EXPECT_EQ(cuda_after_reading(failed, [](auto&, auto& cell) { cell.outcome.problems.emplace_back(); }),
            "observed");
}

}  // namespace
}  // namespace gauntlet::test
