#include "node/tests/benchmark_file.hpp"

#include <gmock/gmock.h>

namespace gauntlet::node {
namespace {

class BenchmarkFiles : public testing::Test {
 protected:
  std::optional<ReportExtras> read(std::string_view json) {
    return read_benchmarks(json, [this](TestCase test) { tests.push_back(std::move(test)); });
  }

  std::vector<Metric> read_entries(const std::string& entries) {
    return read(R"({"context": {}, "benchmarks": [)" + entries + "]}").value().metrics;
  }

  std::vector<TestCase> tests;
};

TEST_F(BenchmarkFiles, GiveEachBenchmarkOnce) {
  const auto metrics = read_entries(R"(
      {"name": "a/1", "run_name": "a/1", "real_time": 10, "time_unit": "us", "bytes_per_second": 4.0e3},
      {"name": "a/1", "run_name": "a/1", "real_time": 20.0, "time_unit": "us", "bytes_per_second": 2.0e3},
      {"name": "a/1_mean", "run_name": "a/1", "aggregate_name": "mean", "real_time": 15, "time_unit": "us"},
      {"name": "a/1_cv", "run_name": "a/1", "aggregate_name": "cv", "real_time": NaN, "other": -Infinity},
      {"name": "a_BigO", "run_name": "a", "aggregate_name": "BigO", "real_coefficient": 1.5})");
  ASSERT_EQ(tests.size(), 1);
  EXPECT_EQ(tests[0].class_name, "benchmark");
  EXPECT_EQ(tests[0].name, "a/1");
  EXPECT_EQ(tests[0].result, TestCase::Result::passed);
  ASSERT_EQ(metrics.size(), 2);
  EXPECT_EQ(metrics[0].value, 15);
  EXPECT_EQ(metrics[0].unit, "us");
  EXPECT_EQ(metrics[1].name, "a/1/bytes_per_second");
  EXPECT_EQ(metrics[1].value, 3000);
}

TEST_F(BenchmarkFiles, MayHoldOnlyAggregates) {
  const auto metrics = read_entries(R"({"run_name": "a", "aggregate_name": "mean", "real_time": 15},
                                       {"run_name": "a", "aggregate_name": "stddev", "real_time": 2})");
  EXPECT_EQ(tests.size(), 1);
  EXPECT_EQ(metrics.at(0).value, 15);
  EXPECT_EQ(metrics.at(0).noise, 2);
}

TEST_F(BenchmarkFiles, KeepSkipsAndAnErrorInAnyRepetition) {
  const auto metrics = read_entries(R"(
      {"name": "skip", "skipped": true, "skip_message": "no GPU", "real_time": 0},
      {"name": "bad", "real_time": 1},
      {"name": "bad", "error_occurred": true, "error_message": "sum: NaN", "real_time": 0},
      {"name": "bad", "real_time": 1})");
  ASSERT_EQ(tests.size(), 2);
  EXPECT_EQ(tests[0].result, TestCase::Result::skipped);
  EXPECT_EQ(tests[0].message, "no GPU");
  EXPECT_EQ(tests[1].result, TestCase::Result::error);
  EXPECT_EQ(tests[1].message, "sum: NaN");
  ASSERT_EQ(metrics.size(), 1);
  EXPECT_EQ(metrics[0].value, 1);
}

TEST_F(BenchmarkFiles, AreToldFromOtherJsonAndMustBeWhole) {
  for (const char* json : {"", "[1]", R"({"context": 1)", R"(["benchmarks"])", R"({"benchmarks": 3})",
                           R"({"benchmarks": []})", R"({"benchmarks": ["a", {"name": "b"}]})"})
    EXPECT_FALSE(read(json)) << json;
  EXPECT_TRUE(read_entries("").empty());
  EXPECT_THROW(read(R"({"context": {}, "benchmarks": [{"name": "a", "real_time": 1},)"), std::runtime_error);
  EXPECT_THROW(read(R"({"context": {"mhz_per_cpu": 2)"), std::runtime_error);
  EXPECT_TRUE(tests.empty());
}

}  // namespace
}  // namespace gauntlet::node
