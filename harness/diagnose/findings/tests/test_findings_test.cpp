#include <gmock/gmock.h>

#include "diagnose/search/deciding_cells.hpp"
#include "diagnose/test_helpers.hpp"
#include "model/condition.hpp"

namespace gauntlet::test {
namespace {

using namespace testing;

const std::vector<Cell> sharded_cells =
    product_of({{"cuda", {"12.8", "13.0"}}, {"dtype", {"half", "float"}}, {"shard", {"1", "2", "3"}}});

bool has(const Cell& cell, std::string_view condition) {
  return Condition::parse(condition).holds(cell);
}

TestCase test_that(std::string name, bool fails, std::string message = "assert 1 == 2",
                   std::string text = {}) {
  if (!fails) return {.class_name = "a", .name = std::move(name)};
  return {"a", std::move(name), TestCase::Result::failed, 0, std::move(message), std::move(text)};
}

Outcome outcome_with(const std::vector<TestCase>& tests) {
  TestList::Builder list;
  for (const TestCase& test : tests) list.add(test);
  Outcome outcome{.tests = std::move(list).finish()};
  outcome.status = outcome.tests.counts().failed > 0 ? Status::failed : Status::passed;
  return outcome;
}

std::vector<Finding> findings_of_tests(const std::function<std::vector<TestCase>(const Cell&)>& tests,
                                       const std::vector<Cell>& cells = sharded_cells) {
  return Results(cells, [&](const Cell& cell) { return outcome_with(tests(cell)); }).findings();
}

std::vector<std::string> texts_of(const std::vector<Finding>& findings) {
  std::vector<std::string> texts(findings.size());
  std::ranges::transform(findings, texts.begin(), &Finding::text);
  return texts;
}

int shard_of(const Cell& cell) {
  return std::stoi(find_value(cell.axes, "shard")->text) - 1;
}

TEST(TestFindings, OneBugInSeveralShardsIsOneFinding) {
  const auto findings = findings_of_tests([](const Cell& cell) {
    std::vector<TestCase> tests;
    for (int number = shard_of(cell); number < 90; number += 3) {
      tests.push_back(test_that(fmt::format("test_{}", number), has(cell, "cuda=13.0") && number % 3 < 2,
                                fmt::format("assert {} == 0", number),
                                fmt::format("a.py:{}: AssertionError", number + 1)));
    }
    return tests;
  });
  ASSERT_THAT(texts_of(findings), ElementsAre("`test_0` and 59 more fail when cuda=13.0; cuda=12.8 passes"));
  EXPECT_THAT(findings[0].tests, AllOf(SizeIs(60), Contains("a::test_1")));
  EXPECT_THAT(findings[0].cell_ids, SizeIs(4));
  EXPECT_THAT(findings[0].example_tests, ElementsAre("a::test_0"));
  EXPECT_THAT(findings[0].alternatives, IsEmpty());
}

TEST(TestFindings, BugsWithTheSameWordsAreToldApartByTheirConditions) {
  for (const bool is_sharded : {false, true}) {
    const auto findings = findings_of_tests([&](const Cell& cell) {
      const std::vector all{test_that("always", true), test_that("new", has(cell, "cuda=13.0")),
                            test_that("small", has(cell, "dtype=half"))};
      return is_sharded ? std::vector{all[shard_of(cell)]} : all;
    });
    EXPECT_THAT(texts_of(findings), UnorderedElementsAre("`always` fails in every cell that ran it",
                                                         "`new` fails when cuda=13.0; cuda=12.8 passes",
                                                         "`small` fails when dtype=half; float passes"));
  }
}

TEST(TestFindings, ATestThatMovesBetweenShardsDoesNotBlameOne) {
  const auto findings = findings_of_tests(
      [](const Cell& cell) {
        const bool is_new = has(cell, "cuda=13.0");
        std::vector tests{test_that(fmt::format("stays_{}", shard_of(cell)), false)};
        if (shard_of(cell) == (is_new ? 1 : 0)) tests.push_back(test_that("moves", is_new));
        return tests;
      },
      product_of({{"shard", {"1", "2"}}, {"cuda", {"12.8", "13.0"}}}));
  ASSERT_THAT(whens_of(findings), ElementsAre("cuda=13.0"));
  EXPECT_THAT(findings[0].alternatives, IsEmpty());
}

TEST(TestFindings, ErrorsGoTogetherByTheirInnermostPlace) {
  const auto raised_at = [](const std::string& name, const std::string& place, const Cell& cell) {
    return test_that(name, has(cell, "cuda=13.0"), "KeyError: no " + std::string(name.size(), 'x'),
                     fmt::format("t.py:{}: in {}\n/{}/{}: in f", name.size(), name, shard_of(cell), place));
  };
  const auto findings = findings_of_tests([&](const Cell& cell) {
    return std::vector{raised_at("a", "sort.py:7", cell), raised_at("bb", "sort.py:7", cell),
                       raised_at("c", "scan.py:7", cell)};
  });
  ASSERT_THAT(findings, SizeIs(2));
  EXPECT_THAT(findings[0].tests, ElementsAre("a::a", "a::bb"));
  EXPECT_THAT(findings[1].tests, ElementsAre("a::c"));
}

TEST(TestFindings, OnlyACleanPassIsEvidence) {
  const auto text_beside = [](TestCase::Result result, Excuse excuse) {
    return texts_of(findings_of_tests([&](const Cell& cell) {
      if (has(cell, "cuda=13.0")) return std::vector{test_that("t", true)};
      return std::vector{TestCase{.class_name = "a", .name = "t", .result = result, .excuse = excuse}};
    }));
  };
  using enum TestCase::Result;
  EXPECT_THAT(text_beside(skipped, Excuse::none), ElementsAre("`t` fails in every cell that ran it"));
  EXPECT_THAT(text_beside(not_run, Excuse::none), ElementsAre("`t` fails in every cell that ran it"));
  EXPECT_THAT(text_beside(passed, Excuse::retry), ElementsAre(HasSubstr("no clean pass")));
  EXPECT_THAT(text_beside(failed, Excuse::expect), ElementsAre(HasSubstr("in 6 cells; no clean pass")));
}

TEST(TestFindings, ACrashKeepsItsOwnFindingAndAPartialPassSaysNothingOfIt) {
  const Results results(sharded_cells, [](const Cell& cell) {
    Outcome outcome = outcome_with({test_that("t", has(cell, "cuda=13.0"))});
    if (has(cell, "dtype=half,shard=1")) outcome.tests_left_out = 5;
    if (!has(cell, "dtype=half,shard>=2")) return outcome;
    Outcome crash = failure();
    crash.problems = {{ProblemKind::run_failed}};
    crash.tests = outcome.tests;
    return crash;
  });
  EXPECT_THAT(whens_of(results.findings()), ElementsAre("dtype=half", "cuda=13.0"));
}

TEST(TestFindings, ThousandsOfDistinctFailuresGiveFewFindingsThatCountThemAll) {
  const auto findings = findings_of_tests([](const Cell& cell) {
    std::vector<TestCase> tests;
    for (int number = 0; number < 3000; ++number) {
      const bool fails =
          has(cell, "cuda=13.0,dtype=half,shard=1") || stable_hash(cell.id + std::to_string(number)) % 2 == 0;
      tests.push_back(
          test_that(fmt::format("t{}", number), fails, "", fmt::format("t.py:1: \nf.py:{}: ", number + 1)));
    }
    return tests;
  });
  ASSERT_THAT(findings, SizeIs(25));
  EXPECT_THAT(findings.back().text, HasSubstr("too many ways"));
  EXPECT_THAT(findings.back().tests, SizeIs(1000));
  EXPECT_GE(findings.back().test_count, 3000 - 24);
}

TEST(TestFindings, DecidingCellsAreInTheShardThatHasTheTest) {
  std::vector<Cell> sample;
  std::vector<Cell> rest;
  for (const Cell& cell : sharded_cells)
    (has(cell, "cuda=13.0") == has(cell, "dtype=half") ? sample : rest).push_back(cell);
  Results results(sample, [](const Cell& cell) {
    const int shard = shard_of(cell);
    return outcome_with({test_that(fmt::format("t{}", shard), shard == 1 && has(cell, "dtype=half"))});
  });
  ASSERT_THAT(results.findings().at(0).alternatives, Not(IsEmpty()));
  for (int round = 0; round < 2; ++round) {
    for (const std::size_t chosen : diagnose::deciding_cells(results.findings(), rest)) {
      EXPECT_EQ(shard_of(rest[chosen]), 1);
      results.run(rest[chosen]);
    }
  }
  EXPECT_THAT(whens_of(results.findings()), ElementsAre("dtype=half"));
}

}  // namespace
}  // namespace gauntlet::test
