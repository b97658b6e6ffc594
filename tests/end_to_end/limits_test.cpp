#include <fmt/format.h>

#include "support/project.hpp"

namespace gauntlet::test {
namespace {

// Input past a limit must be refused before it is built, and so within little memory.
class Limits : public Project {
 protected:
  Result plan_in_200_mib(const std::string& matrix, const std::string& inventory = hopper_inventory()) const {
    write("matrix.yaml", matrix);
    write("inventory.yaml", inventory);
    return shell("ulimit -v 204800 && gauntlet plan matrix.yaml --inventory inventory.yaml");
  }

  static std::string axes(int count, std::string_view values) {
    std::string text = "run: 'true'\nmatrix:\n";
    for (int axis = 0; axis < count; ++axis) text += fmt::format("  a{}: {}\n", axis, values);
    return text;
  }
};

TEST_F(Limits, OfAFileHoldUnderAMemoryCap) {
  std::string aliases = "x-0: &a0 [x, x, x, x]\n";
  for (int level = 1; level < 30; ++level)
    aliases += fmt::format("x-{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
  EXPECT_THAT(plan_in_200_mib(aliases), ExitsSaying(2, "more than 1000000 values"));
  EXPECT_THAT(plan_in_200_mib(std::string(2 << 20, '#')), ExitsSaying(2, "the limit of 1 MiB"));
  EXPECT_THAT(plan_in_200_mib("x-deep: " + std::string(1'000'000, '[')), ExitsSaying(2, "levels deep"));
  EXPECT_THAT(shell("ulimit -v 204800 && yes | gauntlet expand /dev/stdin"),
              ExitsSaying(2, "the limit of 1 MiB"));
}

TEST_F(Limits, OfAMatrixHoldUnderAMemoryCap) {
  EXPECT_THAT(plan_in_200_mib(axes(24, "[0, 1]")), ExitsSaying(2, "the limit is 10000000"));
  EXPECT_THAT(plan_in_200_mib(axes(257, "0")), ExitsSaying(2, "the limit is 256"));
  EXPECT_THAT(plan_in_200_mib(axes(100, "[0, 1, 2]") + "cover: 5"), ExitsSaying(2, "passes the limit"));
}

TEST_F(Limits, OfAClusterHoldUnderAMemoryCap) {
  EXPECT_THAT(plan_in_200_mib("run: 'true'", hopper_inventory(100'001)), ExitsSaying(2, "to 100000"));
  EXPECT_THAT(
      plan_in_200_mib("run: 'true'", "nodes: [{name: n, count: 2, gpus: {count: 1000000, arch: 90}}]"),
      ExitsSaying(2, "must be a whole number"));
  EXPECT_THAT(plan_in_200_mib("run: 'true'\neach: node_pair", hopper_inventory(5000)),
              ExitsSaying(2, "the limit is 10000000"));
}

TEST_F(Limits, AMillionTestsAreReportedUnderAMemoryCap) {
  std::string text = "<testsuite>";
  for (int test = 0; test < 20'000; ++test) text += fmt::format(R"(<testcase name="test_{}"/>)", test);
  write("many.txt", text + "</testsuite>");
  write("matrix.yaml",
        "matrix: {a: [0, 1, 2, 3, 4], b: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}\nrun: cp many.txt "
        "$GAUNTLET_CELL_DIR/a.xml");
  EXPECT_THAT(shell("ulimit -d 204800 && gauntlet run matrix.yaml --jobs 1"),
              ExitsSaying(0, "1000000 passed"));
  EXPECT_EQ(shell("grep -o 'test_[0-9]*\"' results/junit*.xml | wc -l").output, "1000000\n");
}

TEST_F(Limits, RunningOutOfMemoryIsNeverGreen) {
  EXPECT_THAT(plan_in_200_mib(axes(22, "[0, 1]")), ExitsSaying(1, "out of memory"));
}

}  // namespace
}  // namespace gauntlet::test
