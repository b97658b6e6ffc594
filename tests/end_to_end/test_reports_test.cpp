// Which files count as a command's test reports, and when they are read.

#include "support/project.hpp"

namespace gauntlet::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class TestReports : public Project {
 protected:
  TestReports() {
    write("good.txt", R"(<testsuite><testcase name="a"/></testsuite>)");
    write("bad.txt", R"(<testsuite><testcase name="a"><failure message="no"/></testcase></testsuite>)");
  }
};

TEST_F(TestReports, AreFoundWhereResultsSaysAndKept) {
  const std::string results = "\nresults: [out/*.xml]";
  EXPECT_THAT(run("run: mkdir out; cp bad.txt out/a.xml" + results), ExitsSaying(1, "1 failed"));
  EXPECT_THAT(run("run: rm out/*; cp good.txt out/b.xml" + results), ExitsSaying(0, "Tests: 1 passed"));
  EXPECT_EQ(read("results/" + cell("matrix")["artifacts"].at(0).get<std::string>()), read("good.txt"));
}

TEST_F(TestReports, OfAnEarlierRunOrAnotherCellDoNotCount) {
  write("out/old.xml", read("good.txt"));
  EXPECT_THAT(run("run: 'true'\nresults: [out/*.xml]"), ExitsSaying(1, "1 error"));
  EXPECT_THAT(run("matrix: {writes: [yes, no]}\nresults: [out/*.xml]\n"
                  "run: sleep 0.1; test $MATRIX_WRITES = no || cp good.txt out/new.xml; sleep 0.1",
                  "--jobs 2"),
              ExitsSaying(1, "1 passed, 1 error"));
}

TEST_F(TestReports, ThatACommandNamesMustBeWritten) {
  for (const std::string matrix : {"run: true --junitxml=$GAUNTLET_CELL_DIR/out.xml",
                                   "run: ['true', '--gtest_output=xml:${{ cell.dir }}/out.xml']",
                                   "run: 'true'\nenv: {GTEST_OUTPUT: 'xml:${{ cell.dir }}/out.xml'}"}) {
    EXPECT_THAT(run(matrix), ExitsSaying(1, "1 error"));
    EXPECT_THAT(run(matrix + "\nexpect: [{reason: known}]"), ExitsSaying(1, "1 error"));
    EXPECT_THAT(run(matrix + "\nresults: []"), Exits(0));
  }
}

TEST_F(TestReports, AreReadBeforeCleanupAndAfterIt) {
  EXPECT_THAT(run("run: cp bad.txt $GAUNTLET_CELL_DIR/a.xml\ncleanup: rm $GAUNTLET_CELL_DIR/*.xml"),
              ExitsSaying(1, "1 failed"));
  EXPECT_THAT(run("run: 'true'\ncleanup: cp bad.txt $GAUNTLET_CELL_DIR/a.xml"), ExitsSaying(1, "1 failed"));
}

TEST_F(TestReports, KeepTheirTextInJunitAndJson) {
  write("latin.txt",
        "<?xml version='1.0' encoding='ISO-8859-1'?><testsuite><testcase name='gr\xfcn'>"
        "<failure>one<![CDATA[ two]]></failure><error>three</error></testcase></testsuite>");
  ASSERT_THAT(run("run: cp latin.txt $GAUNTLET_CELL_DIR/a.xml"), Exits(1));
  for (const char* file : {"results/junit.xml", "results/report.json"})
    EXPECT_THAT(read(file), AllOf(HasSubstr("grün"), HasSubstr("one two"), HasSubstr("three")));
}

TEST_F(TestReports, ThatWereDeletedWithTheResultsFolderAreAnError) {
  EXPECT_THAT(run("matrix: {n: [1, 2, 3]}\nrun: cp good.txt $GAUNTLET_CELL_DIR/a.xml; ((MATRIX_N != 2)) || "
                  "rm -r results",
                  "--jobs 1"),
              ExitsSaying(1, "2 passed, 1 error"));
  EXPECT_THAT(shell("gauntlet report results"), ExitsSaying(0, "2 passed, 1 error"));
}

TEST_F(TestReports, APassInOneDoesNotStandForTheSameTestInAnother) {
  write("skipped.txt", R"(<testsuite><testcase name="a"><skipped/></testcase></testsuite>)");
  const auto with_gpu = [&](const std::string& gpu, const std::string& options) {
    return run("retries: 1\nrun: cp good.txt $GAUNTLET_CELL_DIR/cpu.xml; cp " + gpu +
                   ".txt $GAUNTLET_CELL_DIR/gpu.xml",
               options);
  };
  EXPECT_THAT(with_gpu("$(mkdir first && echo bad || echo skipped)", ""), ExitsSaying(1, "1 failed"));
  EXPECT_THAT(with_gpu("$(mkdir second && echo bad || echo good)", "--out old"), ExitsSaying(0, "1 flaky"));
  EXPECT_THAT(with_gpu("skipped", "--baseline old"), ExitsSaying(1, "now skips a"));
}

TEST_F(TestReports, OfAnotherSuiteOrAnotherRunDoNotCount) {
  const std::string idle = "{results: [out/*.xml], run: touch idling; sleep 0.4}";
  EXPECT_THAT(
      run("suites:\n  idle: " + idle + "\n  other: {run: mkdir out; sleep 0.1; cp good.txt out/a.xml}",
          "--jobs 2"),
      ExitsSaying(1, "1 passed, 1 error"));
  write("matrix.yaml", idle);
  write("other.yaml", "{results: [out/*.xml], run: cp good.txt out/b.xml}");
  EXPECT_THAT(
      shell("rm idling; { until [ -e idling ]; do sleep 0.02; done; gauntlet run other.yaml --out other; } & "
            "gauntlet run matrix.yaml; code=$?; wait; exit $code"),
      AllOf(ExitsSaying(1, "1 error"), ExitsSaying(1, "PASSED")));
}

TEST_F(TestReports, InARunnersOwnFormatAreAnErrorUnlessJunitIsThereToo) {
  const std::string own = "run: echo '<Catch2TestRun/>' > $GAUNTLET_CELL_DIR/own.xml";
  EXPECT_THAT(run(own), ExitsSaying(1, "not JUnit"));
  EXPECT_THAT(run(own + "; cp good.txt $GAUNTLET_CELL_DIR/a.xml"), Exits(0));
}

TEST_F(TestReports, ThatNodesShareCountOnceAndExplainOneExitCode) {
  const auto second_node_runs = [&](const std::string& command) {
    shell("rm -rf out; mkdir out");
    return rehearse(
        "matrix: {nodes: 2}\nresults: [out/*.xml]\nexpect: [{test: a}]\nrun: |\n"
        "  touch out/$NODE_RANK; until [ -e out/0 -a -e out/1 ]; do sleep 0.02; done\n"
        "  if ((NODE_RANK == 0)); then cp bad.txt out/0.xml; exit 1; fi\n"
        "  until [ -e out/0.xml ]; do sleep 0.02; done; " +
            command,
        "", 2);
  };
  EXPECT_THAT(second_node_runs("exit 1"), ExitsSaying(1, "1 failed"));
  EXPECT_THAT(second_node_runs("cp bad.txt out/1.xml; exit 1"), ExitsSaying(0, "2 failed as expected"));
  EXPECT_THAT(second_node_runs("cp good.txt out/1.xml"),
              ExitsSaying(0, "1 passed, 0 failed, 1 failed as expected"));
}

}  // namespace
}  // namespace gauntlet::test
