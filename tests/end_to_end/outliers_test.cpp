#include "support/project.hpp"

namespace gauntlet::test {
namespace {

using testing::HasSubstr;

class Outliers : public Project {
 protected:
  // A command that measures a tenth of the usual rate where the shell condition holds.
  static std::string slow_if(const std::string& condition) {
    return "\nrun: |\n  rate=100; if " + condition + R"(; then rate=10; fi
  echo '{"benchmarks": [{"name": "BM", "real_time": 1, "items_per_second": '$rate'}]}' > $GAUNTLET_CELL_DIR/bm.json)";
  }

  std::vector<std::string> suspects() const {
    std::vector<std::string> units;
    for (const Json& suspect : report()["run"].value("suspects", Json::array()))
      units.push_back(suspect["unit"]);
    return units;
  }
};

TEST_F(Outliers, AreFoundWhereTheyAreInHalfOfThePairs) {
  const std::string matrix =
      "each: node_pair\nmatrix: {devices: all}" + slow_if("[[ $MATRIX_UNIT == *node-1* ]]");
  for (const int nodes : {3, 4}) {
    EXPECT_THAT(rehearse(matrix, "", nodes), ExitsSaying(1, std::to_string(nodes - 1) + " failed"));
    EXPECT_THAT(suspects(), testing::ElementsAre("node-1"));
  }
}

TEST_F(Outliers, ANodeWithNoGoodPairIsTheSuspect) {
  EXPECT_THAT(rehearse("each: pair" + slow_if("test $GAUNTLET_NODE = node-1"), "", 2),
              ExitsSaying(1, "28 passed, 28 failed"));
  EXPECT_THAT(suspects(), testing::ElementsAre("node-1"));
}

TEST_F(Outliers, APairOfTwoBadGpusNamesBoth) {
  ASSERT_THAT(rehearse("each: pair" + slow_if("[[ $MATRIX_UNIT == *gpu[25]* ]]")), Exits(1));
  EXPECT_THAT(cell("gpu2+gpu5")["reason"], HasSubstr("the culprit is node/gpu2 and node/gpu5"));
}

TEST_F(Outliers, AnyOfTheRepeatsCounts) {
  EXPECT_THAT(rehearse("each: gpu" + slow_if("test $MATRIX_UNIT = node/gpu2 && mkdir once"), "--repeat 3"),
              ExitsSaying(1, "7 passed, 1 failed"));
}

TEST_F(Outliers, CanBeKnownFailures) {
  EXPECT_THAT(rehearse("each: gpu\nexpect: [{when: unit=node/gpu2, cause: too-slow}]" +
                           slow_if("test $MATRIX_UNIT = node/gpu2"),
                       "--fail-fast --jobs 1"),
              ExitsSaying(0, "7 passed, 1 xfailed"));
}

TEST_F(Outliers, ThatAreExpectedMustBeSlow) {
  EXPECT_THAT(rehearse("each: gpu\nexpect: [{when: unit=node/gpu2, cause: too-slow}]" + slow_if("false")),
              ExitsSaying(1, "7 passed, 1 xpassed"));
}

TEST_F(Outliers, AreNotSoughtAlongTheUsersOwnAxisCalledUnit) {
  EXPECT_THAT(rehearse("matrix: {devices: 1, unit: [node-a, node-b, node-c]}" +
                       slow_if("test $MATRIX_UNIT = node-b")),
              Exits(0));
}

TEST_F(Outliers, AreJudgedInAKilledRunAsInAWholeOne) {
  const std::string matrix = "each: gpu\nexpect: [{when: unit=node/gpu2, cause: too-slow}]";
  ASSERT_THAT(rehearse(matrix + slow_if("[[ $MATRIX_UNIT == *gpu[25] ]]")), Exits(1));
  const Json killed = json_of(R"(sed -i '/"outlier"/d; /"type":"end"/d' results/journal.jsonl && )"
                              "gauntlet report results --format json");
  EXPECT_EQ(killed["summary"], Json({{"passed", 6}, {"xfailed", 1}, {"failed", 1}}));
  EXPECT_EQ(killed["summary"], report()["summary"]);
}

}  // namespace
}  // namespace gauntlet::test
