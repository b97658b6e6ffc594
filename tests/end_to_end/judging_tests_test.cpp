// A cell is judged by each test that it reports, and not only by how its command ended.

#include <fmt/format.h>

#include "support/project.hpp"

namespace gauntlet::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class JudgedTests : public Project {
 protected:
  void SetUp() override {
    if (!has_program("pytest-3")) GTEST_SKIP() << "no pytest";
  }

  // Runs these tests under pytest, with `keys` added to the matrix.
  Result pytest(const std::string& tests, const std::string& keys = "",
                const std::string& options = "") const {
    write("test_it.py", "import os, pytest\n" + tests);
    return run(
        "run: pytest-3 -s -p no:cacheprovider --junitxml=$GAUNTLET_CELL_DIR/out.xml\n"
        "env: {PYTHONDONTWRITEBYTECODE: 1}\n" +
            keys,
        options);
  }

  const std::string known = "def test_known(): raise RuntimeError('CUDA error: misaligned address')\n";
  const std::string good = "def test_good(): pass\n";
  const std::string bad = "def test_bad(): assert 3 * 3 == 6\n";
};

TEST_F(JudgedTests, ACauseComesFromTheFailedTestsOwnText) {
  ASSERT_THAT(pytest("def test_noisy(): print('CUDA error: out of memory')\n" + bad), Exits(1));
  EXPECT_EQ(cell("matrix")["cause"], "test-failure");
}

TEST_F(JudgedTests, ARuleExcusesOnlyTheTestsThatItDescribes) {
  for (const std::string rule : {"{test: '*::test_known'}", "{cause: illegal-address}"}) {
    EXPECT_THAT(pytest(known + good, "expect: [" + rule + "]"), ExitsSaying(0, "1 xfailed"));
    EXPECT_THAT(pytest(known + bad, "expect: [" + rule + "]"), ExitsSaying(1, "test_bad"));
  }
  EXPECT_THAT(pytest(known, "expect: [{test: '*::test_known', cause: out-of-memory}]"), Exits(1));
  EXPECT_THAT(pytest(good, "expect: [{test: '*::test_good'}]"), ExitsSaying(1, "1 xpassed"));
}

TEST_F(JudgedTests, AVagueRuleExcusesNoTest) {
  EXPECT_THAT(pytest(bad, "expect: [{reason: on its way}]"), ExitsSaying(1, "1 failed"));
  EXPECT_THAT(pytest(bad, "expect: [{cause: test-failure}]"), ExitsSaying(1, "1 failed"));
}

TEST_F(JudgedTests, AKnownTestHidesNothingElseThatWentWrong) {
  const std::string rule = "expect: [{test: '*'}]\n";
  ASSERT_THAT(pytest(known, rule), Exits(0));
  EXPECT_THAT(pytest("import no_such_module", rule), Exits(1));
  EXPECT_THAT(pytest("", rule), Exits(1));
  EXPECT_THAT(pytest(known + "def test_crash(): os.abort()", rule), Exits(1));
  EXPECT_THAT(pytest(known + "def test_quit(): pytest.exit('enough')\n" + good, rule),
              ExitsSaying(3, "1 cancelled"));
  EXPECT_THAT(pytest(known, rule + "cleanup: exit 1"), ExitsSaying(1, "1 error"));
  EXPECT_THAT(pytest(known + good, rule + "require: {min_passed: 2}"), ExitsSaying(1, "1 failed"));
}

TEST_F(JudgedTests, AKnownFailureInOneRepeatHidesNoCrashInAnother) {
  EXPECT_THAT(
      run("run: |\n  if mkdir first; then echo 'CUDA error: out of memory'; exit 1; fi; kill -ABRT $$\n"
          "expect: [{cause: out-of-memory}]",
          "--repeat 2"),
      ExitsSaying(1, "1 failed"));
  EXPECT_EQ(cell("matrix")["cause"], "crash");
}

TEST_F(JudgedTests, FlakyNeedsTheFailedTestToPassLater) {
  const auto failing_once = [&](const std::string& then) {
    shell("rm -rf failed");
    return pytest(
        fmt::format("def test_once():\n  if os.path.exists('failed'): {}\n  os.mkdir('failed'); 1 / 0\n{}",
                    then, good),
        "retries: 1");
  };
  EXPECT_THAT(failing_once("return"), ExitsSaying(0, "1 flaky"));
  EXPECT_THAT(failing_once("pytest.skip('no device')"), ExitsSaying(1, "1 failed"));
}

TEST_F(JudgedTests, SkipsAreCountedInEachSummaryAndCanFailACell) {
  const std::string tests = good + "@pytest.mark.parametrize('n', range(7))\ndef test_gpu(n): pytest.skip()";
  EXPECT_THAT(pytest(tests), ExitsSaying(0, "Tests: 1 passed, 0 failed, 7 skipped"));
  EXPECT_THAT(read("results/summary.md"), HasSubstr("7 skipped"));
  EXPECT_THAT(read("results/report.html"), HasSubstr("7 skipped"));
  EXPECT_EQ(report()["test_counts"]["skipped"], 7);
  EXPECT_THAT(pytest(tests, "require: {min_passed: 1}"), Exits(0));
  EXPECT_THAT(pytest(tests, "require: {min_passed: 2}"), Exits(1));
}

TEST_F(JudgedTests, ANewFailureBehindAnOldOneIsARegression) {
  const std::string tests = known + "def test_later(): assert not os.path.exists('broken')";
  const std::string rule = "expect: [{test: '*'}]";
  ASSERT_THAT(pytest(tests, "", "--out old"), Exits(1));
  EXPECT_THAT(pytest(tests, rule, "--baseline old"), Exits(0));
  write("broken", "");
  EXPECT_THAT(pytest(tests, rule, "--baseline old"), ExitsSaying(1, "test_later"));
  ASSERT_THAT(pytest(tests, "", "--out new"), Exits(1));
  EXPECT_THAT(shell("gauntlet compare old new"),
              AllOf(ExitsSaying(1, "Newly failing"), ExitsSaying(1, "test_later")));
  EXPECT_THAT(shell("gauntlet compare new/report.json new"), Exits(0));
}

TEST_F(JudgedTests, ARunnerThatQuitsWithoutItsReportIsAnError) {
  EXPECT_THAT(pytest(bad + "def test_quit(): os._exit(0)"), ExitsSaying(1, "1 error"));
  EXPECT_THAT(cell("matrix")["reason"], HasSubstr("out.xml"));
}

TEST_F(JudgedTests, ADetailDecidesNothing) {
  for (const std::string detail : {"nothing-ran", "outlier", "baseline", "quarantined"}) {
    const std::string matrix =
        "run: echo OOPS; exit 1\ncauses: [{pattern: OOPS, cause: crash, detail: " + detail + "}]\n";
    EXPECT_THAT(run(matrix), ExitsSaying(1, "1 failed"));
    EXPECT_THAT(run(matrix + "expect: [{cause: crash}]"), ExitsSaying(0, "1 xfailed"));
  }
}

TEST_F(JudgedTests, AKnownFailureThatStopsTheRestIsNotGreen) {
  const std::string rule = "\nexpect: [{test: '*::test_known'}]";
  environment.set("PYTEST_ADDOPTS", "-x");
  EXPECT_THAT(pytest(known + bad, rule), ExitsSaying(3, "1 cancelled"));
  environment.unset("PYTEST_ADDOPTS");
  const std::string runner = "run: pytest-3 -k known --junitxml=$GAUNTLET_CELL_DIR/out.xml";
  EXPECT_THAT(run(runner + "; bash -c 'exit 1'" + rule), ExitsSaying(3, "before its later commands"));
  EXPECT_THAT(run(runner + " || true; bash -c 'exit 0'" + rule), ExitsSaying(0, "1 xfailed"));
}

TEST_F(JudgedTests, AKnownTestsCauseDoesNotCoverALaterCrash) {
  write("test_it.py", known);
  EXPECT_THAT(run("run: pytest-3 --junitxml=$GAUNTLET_CELL_DIR/out.xml || kill -SEGV $$\n"
                  "expect: [{cause: illegal-address}]"),
              ExitsSaying(1, "failed (crash)"));
}

TEST_F(JudgedTests, ACommandThatCouldNotStartIsNoKnownFailure) {
  for (const std::string command : {"python3 -m no_such_runner", "python3 moved.py", "cd moved"})
    EXPECT_THAT(run("run: " + command + "\nexpect: [{reason: known}]"), ExitsSaying(1, "1 failed"));
}

TEST_F(JudgedTests, ACrashIsNotRetriedAwayBySkipping) {
  const std::string tests =
      good + "def test_gpu():\n  if os.path.exists('gone'): pytest.skip()\n  os.mkdir('gone'); os.abort()";
  EXPECT_THAT(pytest(tests, "retries: 1"), ExitsSaying(1, "skipped test_it::test_gpu"));
  shell("rmdir gone");
  EXPECT_THAT(pytest(tests, "retries: 1\nrequire: {min_passed: 1}"), ExitsSaying(0, "1 flaky"));
}

TEST_F(JudgedTests, ARerunNeedsTheFailedTestToPass) {
  ASSERT_THAT(pytest(good + bad, "", "--out old"), Exits(1));
  const std::string rerun = "--rerun-failed old";
  EXPECT_THAT(pytest(good + "def test_bad(): pytest.skip()", "", rerun),
              ExitsSaying(1, "skipped test_it::test_bad"));
  EXPECT_THAT(pytest(good, "", rerun), Exits(1));
  EXPECT_THAT(pytest(good + "def test_bad(): pass", "", rerun), Exits(0));
  EXPECT_THAT(pytest(good + bad, "expect: [{test: '*bad'}]", rerun), Exits(0));
}

TEST_F(JudgedTests, TestsThatNoLongerImportAreARegressionInACellThatFailedBefore) {
  write("test_more.py", good);
  environment.set("PYTEST_ADDOPTS", "--continue-on-collection-errors");
  ASSERT_THAT(pytest(bad, "", "--out old"), Exits(1));
  write("test_more.py", "import no_such_module");
  ASSERT_THAT(pytest(bad, "", "--out new"), Exits(1));
  EXPECT_THAT(shell("gauntlet compare old new"), ExitsSaying(1, "has a new problem"));
}

TEST_F(JudgedTests, EachRerunOwesTheFirstRunsFailures) {
  ASSERT_THAT(pytest(good + bad), Exits(1));
  const std::string skips = good + "def test_bad(): pytest.skip()";
  for (const std::string& tests : {skips, skips, good})
    EXPECT_THAT(pytest(tests, "", "--rerun-failed results"), ExitsSaying(1, "test_it::test_bad"));
  EXPECT_THAT(pytest(good + "def test_bad(): pass", "", "--rerun-failed results"), Exits(0));
}

TEST_F(JudgedTests, ATestThatIsExpectedToFailByItsAuthorIsNoNewSkip) {
  EXPECT_THAT(pytest("@pytest.mark.xfail\n" + bad +
                         "def test_once():\n  if not os.path.exists('once'): os.mkdir('once'); os.abort()",
                     "retries: 1"),
              ExitsSaying(0, "1 flaky"));
}

TEST_F(JudgedTests, ARetryOfOnlyTheFailedTestDoesNotCoverThoseThatNeverRan) {
  write("test_it.py", "import os\ndef test_once(): assert os.system('mkdir once') != 0\n" + bad);
  EXPECT_THAT(run("run: pytest-3 -x --lf --junitxml=$GAUNTLET_CELL_DIR/out.xml\nretries: 1"),
              ExitsSaying(3, "1 cancelled"));
}

TEST_F(JudgedTests, MinimizeTakesNoSkipForACure) {
  ASSERT_THAT(
      pytest(good +
             "def test_gpu():\n  if 'HIDE' in os.environ: pytest.skip()\n  assert 'FIX' in os.environ"),
      Exits(1));
  EXPECT_THAT(shell("gauntlet minimize matrix.yaml --try HIDE=1"), Exits(1));
  EXPECT_THAT(shell("gauntlet minimize matrix.yaml --try FIX=1"), Exits(0));
}

TEST_F(JudgedTests, NoSecondRerunOrResumeForgetsACrash) {
  const std::string skips = "def test_gpu(): pytest.skip()\n";
  const std::string rerun = "--allow-unavailable --rerun-failed results";
  ASSERT_THAT(pytest("def test_gpu(): os.abort()"), Exits(1));
  EXPECT_THAT(pytest(skips, "", rerun), Exits(3));
  EXPECT_THAT(pytest(skips, "", "--allow-unavailable --resume"), Exits(3));
  for (int again = 0; again < 2; ++again)
    EXPECT_THAT(pytest(skips + good, "", rerun), ExitsSaying(1, "test_gpu"));
  EXPECT_THAT(pytest("def test_gpu(): pass", "", rerun), Exits(0));
}

TEST_F(JudgedTests, AKnownTestKeepsNoOtherFailureFromBeingExplained) {
  const std::string tests = known + "def test_new(): assert os.environ['MATRIX_N'] == '1'";
  EXPECT_THAT(pytest(tests, "matrix: {n: [1, 2]}\nexpect: [{test: '*known'}]"),
              ExitsSaying(1, "fails when n=2"));
}

}  // namespace
}  // namespace gauntlet::test
