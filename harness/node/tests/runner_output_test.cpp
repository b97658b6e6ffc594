#include "node/tests/runner_output.hpp"

#include <gmock/gmock.h>

#include <array>

#include "model/text.hpp"

namespace gauntlet::node {
namespace {

struct EmptyRun {
  std::string_view before;
  std::string_view quoted;
  std::string_view after = "\n";

  std::string output() const { return std::string(before).append(quoted).append(after); }
};

constexpr auto empty_runs = std::to_array<EmptyRun>({
    {"collected 0 items\n\n===== ", "no tests ran in 0.01s", " =====\n"},
    {"", "2 skipped, 7 deselected, 1 xfailed, 1 warning in 61.20s (0:01:01)", "\r\n"},
    {"\x1b[33m==== \x1b[33m\x1b[1m", "1 skipped in 0.67s", "\x1b[0m\x1b[33m ====\x1b[0m\n"},
    {"SKIPPED [1] a.py:3: device 1 failed\n", "1 skipped in 0.01s"},
    {"", "7 tests collected in 0.00s"},
    {"", "ssx      [100%]"},
    {"no tests ran in 0.00s\n", "ERROR: file or directory not found: a.py", "\n\n"},
    {"ERROR: usage: pytest [options] [file_or_dir] [...]\n", "pytest: error: unrecognized arguments: --bad"},
    {"", "ImportError while loading conftest 'conftest.py'.", "\nE   ModuleNotFoundError\n"},
    {"ERROR a.py\n!!! ", "Interrupted: 1 error during collection", " !!!\n=== 1 error in 0.12s ===\n"},
    {"", "ERROR a.py - ImportError", "\n=== 1 error in 0.52s ===\n"},
    {"", "Ran 0 tests in 0.000s", "\n\nNO TESTS RAN\n"},
    {"[==========] 0 tests from 0 test suites ran. (0 ms total)\n", "[  PASSED  ] 0 tests."},
    {"[----------] Global test environment set-up.\n", "a.cpp:3: Skipped",
     "\n\n[----------] Global test environment tear-down\n[==========] 1 test from 1 test suite ran.\n"
     "[  PASSED  ] 1 test.\n"},
    {"", "a.cpp:3: Skipped\nno GPU",
     "\n\n[==========] 2 tests from 1 test suite ran.\n[  PASSED  ] 2 tests.\n"},
    {"", "[  SKIPPED ] Gpu.Copies"},
    {"Test project /build\n", "No tests were found!!!"},
    {"", "No test configuration file found!"},
    {"1/1 Test #3: a ....***Skipped   0.00 sec\n\n100% tests passed, 0 tests failed out of 1\n\n\t  ",
     "3 - a (Skipped)"},
    {"No test cases matched '\"zz\"'\n====\n", "No tests ran"},
    {"", "test cases: 2 | 1 skipped | 1 failed as expected", "\nassertions: - none -\n"},
    {"", "[doctest] test cases: 0 | 0 passed | 0 failed | 4 skipped", "\n[doctest] Status: SUCCESS!\n"},
    {"", "Failed to match any benchmarks against regex: zz"},
    {"", "copy     SKIPPED: 'no GPU'"},
    {"", "ok  \tx/a\t0.002s [no tests to run]", "\n?   \tx/b\t[no test files]\n"},
    {"", "testing: warning: no tests to run", "\nPASS\n"},
    {"=== RUN   TestA\n", "--- SKIP: TestA (0.00s)", "\nPASS\nok  \tx/a\t0.002s\n"},
    {"", "?   \tx/b\t[no test files]"},
    {"", "test result: ok. 0 passed; 0 failed; 1 ignored; 0 measured; 3 filtered out; finished in 0.00s"},
    {"     ", "Summary [   0.000s] 0 tests run: 0 passed, 4 skipped", "\nerror: no tests to run\n"},
});

constexpr auto real_runs = std::to_array<std::string_view>({
    "=== 1 passed, 2 skipped in 0.01s ===\n",
    "\x1b[31m1 failed\x1b[0m, \x1b[33m2 skipped\x1b[0m in 0.01s\n",
    "1 xpassed in 0.01s\n",
    "ss.s   [ 50%]\n",
    "Ran 3 tests in 0.004s\n\nOK (skipped=2)\n",
    "test_a (m.T.test_a) ... ok\n\nRan 1 test in 0.004s\n\nOK (skipped=1)\n",
    "[       OK ] Gpu.Adds (0 ms)\n",
    "[  PASSED  ] 10 tests.\n[  SKIPPED ] 1 test, listed below:\n[  SKIPPED ] Gpu.Copies\n",
    "a.cpp:6: Skipped\n[==========] 2 tests ran.\n[  PASSED  ] 1 test.\n[  SKIPPED ] 1 test.\n",
    "1/2 Test #1: a ....   Passed    0.00 sec\n",
    "All tests passed (3 assertions in 1 test case)\n",
    "test cases: 2 | 1 passed | 1 skipped\nassertions: 3 | 3 passed\n",
    "[doctest] test cases: 1 | 1 passed | 0 failed | 3 skipped\n",
    "copy/8      73.4 ns         66.8 ns            9\n",
    "ok  \tx/c\t(cached)\n",
    "--- PASS: TestB (0.00s)\n",
    "test result: ok. 10 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n",
    "     Summary [   0.004s] 10 tests run: 10 passed, 3 skipped\n",
});

TEST(RunnerOutput, GivesTheLineThatSaysNothingRan) {
  for (const EmptyRun& run : empty_runs) EXPECT_EQ(why_no_test_ran(run.output()), one_line(run.quoted));
}

TEST(RunnerOutput, CountsAnyRunnerThatRanTests) {
  const std::string many_lines = join(std::vector<std::string>(100, "building\n"), "");
  for (const std::string_view real : real_runs) {
    for (const EmptyRun& run : empty_runs) {
      EXPECT_EQ(why_no_test_ran(std::string(real) + many_lines + run.output()), "") << real;
      EXPECT_EQ(why_no_test_ran(run.output().append(real)), "") << real;
    }
  }
}

TEST(RunnerOutput, OfUnittestIsEmptyOnlyIfEveryTestWasSkipped) {
  const std::string rule = std::string(70, '-') + "\n";
  EXPECT_EQ(why_no_test_ran("sx\n" + rule + "Ran 2 tests in 0.001s\n\nOK (skipped=1, expected failures=1)\n"),
            "Ran 2 tests in 0.001s  OK (skipped=1, expected failures=1)");
  // A class that was skipped as a whole counts as a skip, but not as a test.
  EXPECT_EQ(why_no_test_ran("s.\n" + rule + "Ran 1 test in 0.001s\n\nOK (skipped=1)\n"), "");
}

TEST(RunnerOutput, CountsWhateverFollowsIt) {
  const std::string many_lines = join(std::vector<std::string>(100'000, "step done\n"), "");
  EXPECT_EQ(why_no_test_ran("No tests ran\n" + many_lines), "No tests ran");
  EXPECT_EQ(why_no_test_ran(many_lines + "No tests ran" + std::string(50, '\n')), "No tests ran");
}

TEST(RunnerOutput, OfAFailedCommandShowsThatItCouldNotStart) {
  for (const std::string line :
       {"/usr/bin/python3: No module named pytest", "python: can't open file 'a.py': [Errno 2] No such file",
        "make: *** No rule to make target 'test'. Stop.",
        "bash: line 1: cd: tests: No such file or directory",
        "Failed to change working directory to \"build\" : No such file or directory"}) {
    EXPECT_EQ(why_no_test_ran(line + "\n", true), line);
    EXPECT_EQ(why_no_test_ran(line + "\n", false), "");
    EXPECT_EQ(why_no_test_ran(line + std::string(1000, '\n'), true), "");
  }
}

TEST(RunnerOutput, ShowsThatARunnerQuitEarly) {
  for (const char* output : {"!!!! stopping after 1 failures !!!!\n", "!! _pytest.outcomes.Exit: lost !!\n",
                             "     Summary [   0.004s] 2/10 tests run: 1 passed, 1 failed\n",
                             "1/3 Test #1: a ...   Passed\n2/3 Test #2: b ...***Failed\n"})
    EXPECT_TRUE(says_it_quit_early(output)) << output;
  EXPECT_FALSE(
      says_it_quit_early("1/2 Test #1: a ...***Failed\n2/2 Test #2: b ...   Passed\n1 failed in 0.1s\n"));
}

TEST(RunnerOutput, OfCtestMayRepeatATest) {
  EXPECT_FALSE(says_it_quit_early(
      "    Test #1: a ... Passed\n1/2 Test #1: a ... Passed\n    Test #2: b ...***Failed\n"));
}

TEST(RunnerOutput, OfGoogleTestShowsAFailedSetUpOfASuite) {
  EXPECT_EQ(
      failure_outside_tests("[  FAILED  ] A.Known\n[  FAILED  ] S: SetUpTestSuite or TearDownTestSuite\n"),
      "S: SetUpTestSuite or TearDownTestSuite");
  EXPECT_EQ(failure_outside_tests("[  FAILED  ] A.Known\n"), "");
}

TEST(RunnerOutput, OfOtherProgramsSaysNothing) {
  for (const char* output : {"", "\n", "\xff\xfe in \t", "copied 3 files, 2 skipped in 0.01s\n",
                             "echo no tests ran in 0.01s\n", "ERROR a.py::test_a\n1 error in 0.1s\n"})
    EXPECT_EQ(why_no_test_ran(output), "") << output;
}

}  // namespace
}  // namespace gauntlet::node
