// A second run must not turn green what the first found wanting, unless that was mended.

#include "support/project.hpp"

namespace gauntlet::test {
namespace {

using testing::HasSubstr;

class SecondRuns : public Project {
 protected:
  // Measures 100 ns, or what the file named after its unit or axis value holds; nothing if that is empty.
  const std::string measuring = R"(run: |
  time=$(cat "${MATRIX_UNIT##*/}$MATRIX_N" 2>/dev/null || echo 100)
  if test "$time" = retry; then echo 1000 > "${MATRIX_UNIT##*/}"; exit 1; fi
  test -z "$time" || echo '{"benchmarks": [{"name": "BM", "real_time": '$time'}]}' > $GAUNTLET_CELL_DIR/bm.json
)";
};

TEST_F(SecondRuns, AnOutlierIsRunAgainBesideItsLike) {
  write("gpu3", "1000");
  ASSERT_THAT(rehearse("each: gpu\nmatrix: {os: 'a|b'}\n" + measuring), ExitsSaying(1, "7 passed, 1 failed"));
  EXPECT_THAT(shell(cell("gpu3")["reproduce"]), ExitsSaying(1, "7 passed, 1 failed"));
  const std::string rerun = "gauntlet run matrix.yaml --inventory inventory.yaml --rerun-failed results";
  EXPECT_THAT(shell(rerun), ExitsSaying(1, "7 passed, 1 failed"));
  write("gpu3", "100");
  EXPECT_THAT(shell(rerun), ExitsSaying(0, "8 passed"));
}

TEST_F(SecondRuns, NeitherARetryNorSilenceHidesAnOutlier) {
  write("gpu3", "retry");
  write("gpu5", "");
  EXPECT_THAT(rehearse("each: gpu\nretries: 1\n" + measuring), ExitsSaying(1, "6 passed, 2 failed"));
  EXPECT_EQ(cell("gpu3")["cause"], "too-slow");
  EXPECT_THAT(cell("gpu5")["reason"], HasSubstr("it measured nothing"));
}

TEST_F(SecondRuns, ABaselineStaysInForce) {
  const std::string matrix = "matrix: {n: [1, 2]}\n" + measuring;
  ASSERT_THAT(run(matrix, "--out old"), Exits(0));
  write("1", "1000");
  ASSERT_THAT(run(matrix, "--baseline old"), ExitsSaying(1, "1 passed, 1 failed"));
  const std::string reproduce = cell("n=1")["reproduce"];
  for (const char* option : {"--resume", "--rerun-failed results"})
    EXPECT_THAT(run(matrix, option), ExitsSaying(2, "--baseline old; give that again"));
  EXPECT_THAT(shell(reproduce), ExitsSaying(1, "FAILED: 1 failed in"));
  write("1", "100");
  EXPECT_THAT(run(matrix, "--rerun-failed results --baseline old"), ExitsSaying(0, "1 passed"));
  write("2", "");
  ASSERT_THAT(run(matrix, "--baseline old"), ExitsSaying(1, "no longer measures"));
  EXPECT_THAT(run(matrix, "--resume --baseline old"), ExitsSaying(1, "no longer measures"));
  EXPECT_THAT(run(matrix, "--rerun-failed results --baseline old"), ExitsSaying(2, "run the matrix again"));
}

TEST_F(SecondRuns, ABaselineThatTestedNothingIsRefused) {
  ASSERT_THAT(run("matrix: {gpu: nonesuch}\nrun: 'true'", "--out old"), Exits(3));
  EXPECT_THAT(run("run: 'true'", "--baseline old"), ExitsSaying(2, "nothing to compare with"));
  EXPECT_THAT(shell("gauntlet compare old old"), ExitsSaying(2, "nothing to compare with"));
}

TEST_F(SecondRuns, ARerunAlsoTakesTheCellsThatNeverRan) {
  const std::string matrix = "matrix: {n: [1, 2, 3]}\nrun: test ! -e bad-$MATRIX_N";
  ASSERT_THAT(shell("touch bad-1 bad-2 bad-3"), Exits(0));
  ASSERT_THAT(run(matrix, "--fail-fast --jobs 1"), ExitsSaying(1, "1 failed, 2 cancelled"));
  ASSERT_THAT(shell("rm bad-1 bad-2"), Exits(0));
  EXPECT_THAT(run(matrix, "--rerun-failed results"), ExitsSaying(1, "2 passed, 1 failed"));
}

TEST_F(SecondRuns, AResumedRunIsTheSameRun) {
  ASSERT_THAT(rehearse("each: gpu\nrun: 'true'"), Exits(0));
  const std::string resume = "gauntlet run matrix.yaml --inventory inventory.yaml --resume";
  EXPECT_THAT(shell(resume + " --repeat 50"), ExitsSaying(2, "had not --repeat 50"));
  EXPECT_THAT(shell("sed -i s/H100/H200/ inventory.yaml && " + resume), ExitsSaying(2, "this is on 'H200"));
}

TEST_F(SecondRuns, ShardsOfAChangedSuiteAreNotOneRun) {
  ASSERT_THAT(run("matrix: {n: [1, 2]}\nrun: 'true'", "--shard 1/2 --out 1"), Exits(0));
  ASSERT_THAT(run("matrix: {n: [1, 2]}\nrun: echo", "--shard 2/2 --out 2"), Exits(0));
  EXPECT_THAT(shell("gauntlet report 1 2"), ExitsSaying(2, "changed between these shards"));
  EXPECT_THAT(shell("gauntlet report 1 2 --allow-mixed-commits"), Exits(0));
}

TEST_F(SecondRuns, APassOnAnotherGpuIsNoFix) {
  ASSERT_THAT(rehearse("matrix: {devices: 1}\nrun: test -e mended", "--out old"), Exits(1));
  ASSERT_THAT(shell("touch mended && sed -i s/H100/H200/ inventory.yaml && "
                    "gauntlet run matrix.yaml --inventory inventory.yaml"),
              Exits(0));
  const Result compared = shell("gauntlet compare old results");
  EXPECT_THAT(compared.output, HasSubstr("does not show that it is fixed"));
  EXPECT_THAT(compared.output, testing::Not(HasSubstr("Fixed")));
}

}  // namespace
}  // namespace gauntlet::test
