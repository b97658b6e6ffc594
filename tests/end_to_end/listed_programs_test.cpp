// Suites with `tests: gtest` and `tests: ctest`.

#include "support/listed_tests.hpp"

namespace gauntlet::test {
namespace {

class ListedPrograms : public Project {
 protected:
  Result run_gtest(const std::string& filter, const std::string& keys) const {
    return run(fmt::format("tests: gtest\nrun: {} --gtest_filter={}\n{}",
                           (build_folder() / "tests/sample_gtest").string(), filter, keys));
  }

  // Each test runs the script of its name, after adding that name to the file `ran`.
  void write_ctests(const std::map<std::string, std::string>& scripts, const std::string& properties) const {
    std::string text;
    for (const auto& [name, script] : scripts) {
      write_script(name + ".sh", fmt::format("echo {} >>ran\n{}", name, script));
      text += fmt::format("add_test({0} ./{0}.sh)\n", name);
    }
    write("CTestTestfile.cmake", text + properties);
  }
};

TEST_F(ListedPrograms, AGoogleTestThatCrashesExitsOrHangsFailsAlone) {
  EXPECT_THAT(run_gtest("Dying.*:Passing.*", "workers: 2\ntest_timeout: 2s"), Exits(1));
  EXPECT_EQ(not_passed(cell("")), (std::map<std::string, std::string>{{"Dying.Crashes", "failed crash"},
                                                                      {"Dying.ExitsWithZero", "failed crash"},
                                                                      {"Dying.Hangs", "failed timeout"}}));
  EXPECT_EQ(cell("")["tests"].size(), 5);
}

TEST_F(ListedPrograms, ACrashInASuitesSetUpFailsItsTestsAndNoOthers) {
  EXPECT_THAT(run_gtest("CrashingSetUp.*:Passing.*:Typed*", "workers: 1"), Exits(1));
  EXPECT_EQ(not_passed(cell("")),
            (std::map<std::string, std::string>{{"CrashingSetUp.One", "failed crash"},
                                                {"CrashingSetUp.Two", "failed crash"}}));
}

TEST_F(ListedPrograms, CTestsLocksAndSerialTestsHoldAcrossGpus) {
  const std::string locked = "mkdir lock && touch busy.$$ && sleep 0.1 && rm busy.$$ && rmdir lock";
  const std::string free = "touch busy.$$ && sleep 0.6 && rm busy.$$";
  write_ctests({{"a", locked},
                {"b", locked},
                {"c", free},
                {"d", free},
                {"e", free},
                {"serial", "sleep 0.1; ! ls busy.*"}},
               "set_tests_properties(a b PROPERTIES RESOURCE_LOCK lock)\nset_tests_properties(serial "
               "PROPERTIES RUN_SERIAL ON)");
  EXPECT_THAT(rehearse("{matrix: {devices: 1}, tests: ctest, run: ctest}"), Exits(0));
  EXPECT_THAT(tally(read("ran"), 0), AllOf(testing::SizeIs(6), testing::Each(testing::Pair(testing::_, 1))));
}

TEST_F(ListedPrograms, ACTestFixturesCheckIsNotPassedByRetryingItAlone) {
  write_ctests({{"up", "true"}, {"use", "touch leak"}, {"down", "! rm leak"}, {"other", "true"}}, R"(
set_tests_properties(up PROPERTIES FIXTURES_SETUP pool)
set_tests_properties(use PROPERTIES FIXTURES_REQUIRED pool)
set_tests_properties(down PROPERTIES FIXTURES_CLEANUP pool))");
  EXPECT_THAT(run("{tests: ctest, retries: 1, run: ctest}"), Exits(1));
  EXPECT_EQ(tally(read("ran"), 0),
            (std::map<std::string, int>{{"up", 2}, {"use", 2}, {"down", 2}, {"other", 1}}));
}

}  // namespace
}  // namespace gauntlet::test
