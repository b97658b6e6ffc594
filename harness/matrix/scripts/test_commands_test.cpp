#include "matrix/scripts/test_commands.hpp"

#include <gmock/gmock.h>

#include "matrix/scripts/named_reports.hpp"

namespace gauntlet::matrix {
namespace {

Suite suite_running(const char* script) {
  Suite suite{.run = Command{script}};
  suite.named_reports = named_reports(suite);
  return suite;
}

TEST(TestCommands, SkipWorkInALoopOrBeforeOtherWork) {
  for (const char* script : {
           "pytest\n./check",
           "/usr/bin/pytest test_install.py; test -s model.bin",
           "pytest || { echo failed; exit 1; }; ./check",
           "set +e; pytest; status=$?; if [ $status != 0 ]; then exit $status; fi; ./check",
           "tests() { pytest $1; }; tests a; tests b",
           "python -m pytest | tee log && ./check",
           "for part in a b; do ./tests $part --out $GAUNTLET_CELL_DIR/$part.xml; done",
           "while read part; do if true; then ctest -R $part; fi; done < parts",
           "./a --junit out/a.xml; ./b --junit out/b.xml",
           "if [ -n \"$X\" ]; then pytest; else echo no; fi; ./check",
           "set +e; ./prepare; set -eu; pytest; ./check",
           "./a $GAUNTLET_CELL_DIR/a.xml; ./b $GAUNTLET_CELL_DIR/b.xml; ./check",
       }) {
    EXPECT_TRUE(failed_tests_skip_work(suite_running(script))) << script;
  }
}

TEST(TestCommands, SkipNoWorkIfLastOrCaughtOrMissed) {
  for (const char* script : {
           "pip install pytest; ./prepare && cd tests && pytest -n $(nproc) | ./filter; cp log out; exit 1",
           "pytest || true\n./check",
           "pytest | tee log || status=$?\n./check",
           "if ! pytest; then ./collect; fi; ./check",
           "set +e; pytest; ./check",
           "pytest &\n./check",
           "for part in a b; do pytest $part || true; done",
           "if [ -n \"$X\" ]; then pytest a; elif ./b; then pytest b; else pytest c; fi",
           "case $X in a) pytest a ;; *) pytest b ;; esac",
           "./a $GAUNTLET_CELL_DIR/a.xml; ./check; ./b $GAUNTLET_CELL_DIR/b.xml",
           "./a; ./b",
           "pytest || status=$?; coverage xml -o coverage.xml; ./upload; exit $status",
           "set +o errexit; pytest; ./check",
           "(cd tests && pytest) || status=$?; ./upload; exit $status",
           "{ pytest; } || true; ./upload",
           "main() { pytest; }; main",
           "pytest --version; pytest",
       }) {
    EXPECT_FALSE(failed_tests_skip_work(suite_running(script))) << script;
  }
}

TEST(TestCommands, MayBeAnyOfTheProjectsProgramsUnderGoogleTestsVariable) {
  Suite suite = suite_running("build/a; build/b");
  suite.env = {{"GTEST_OUTPUT", "xml:out/"}};
  EXPECT_TRUE(failed_tests_skip_work(suite));
}

TEST(TestCommands, StopAtTheFirstFailureByTheirOptions) {
  for (const char* script :
       {"pytest -xq > log", "ctest -Q --stop-on-failure", "./a --gtest_fail_fast || true"})
    EXPECT_TRUE(stops_at_first_failure(suite_running(script))) << script;
  Suite suite = suite_running("set -x; pytest -rx --maxfail=10");
  EXPECT_FALSE(stops_at_first_failure(suite));
  suite.env = {{"PYTEST_ADDOPTS", "-v -x"}};
  EXPECT_TRUE(stops_at_first_failure(suite));
}

TEST(TestCommands, ShowWhereElseReportsGo) {
  EXPECT_THAT(
      reports_elsewhere(suite_running("./a --out=xml:./out/a.xml $GAUNTLET_CELL_DIR/b.xml; ./c > c/$N.xml")),
      testing::ElementsAre("out/a.xml", "c/"));
}

}  // namespace
}  // namespace gauntlet::matrix
