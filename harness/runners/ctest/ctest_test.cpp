#include "runners/batches/test_helpers.hpp"

namespace gauntlet::runners::ctest {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Ctest : public batches::DrivenProcess {
 protected:
  Ctest() : DrivenProcess(start_ctest) {}

  void write_tests(std::string_view text) const { write("CTestTestfile.cmake", text); }
  const TestCase& result(const std::string& name) { return ended.at(name).result; }

  std::vector<std::uint32_t> groups() const {
    std::map<std::uint32_t, std::uint32_t> renumbered{{0, 0}};
    std::vector<std::uint32_t> all;
    all.reserve(tests.size());
    for (const ListedTest& test : tests)
      all.push_back(renumbered.emplace(test.group, renumbered.size()).first->second);
    return all;
  }
};

TEST_F(Ctest, PropertiesKeepTheirMeaning) {
  write_tests(R"(
    add_test(fails sh -c "echo my output; exit 1")
    add_test(will_fail false)
    add_test(regex echo other)
    add_test(skips sh -c "exit 77")
    add_test(slow sleep 100)
    add_test(variable printenv WORD)
    add_test(needs_file true)
    add_test(disabled false)
    add_test(missing /no/such/program)
    add_test(other_configuration NOT_AVAILABLE)
    add_test(aborts sh -c "kill -ABRT $$")
    set_tests_properties(will_fail PROPERTIES WILL_FAIL ON)
    set_tests_properties(regex PROPERTIES PASS_REGULAR_EXPRESSION wanted)
    set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
    set_tests_properties(slow PROPERTIES TIMEOUT 0.1)
    set_tests_properties(variable PROPERTIES ENVIRONMENT WORD=set)
    set_tests_properties(needs_file PROPERTIES REQUIRED_FILES absent)
    set_tests_properties(disabled PROPERTIES DISABLED ON))");
  EXPECT_THAT(run_all("ctest -j8 -Q --output-junit junit.xml"),
              UnorderedElementsAre("fails failed", "will_fail passed", "regex failed", "skips skipped",
                                   "slow failed", "variable passed", "needs_file failed", "disabled skipped",
                                   "missing failed", "other_configuration failed", "aborts failed", "end"));
  EXPECT_THAT(result("fails").text, HasSubstr("\nmy output\n"));
  EXPECT_THAT(result("regex").message, HasSubstr("Required regular expression not found"));
  EXPECT_THAT(result("slow").message, HasSubstr("Timeout"));
  EXPECT_THAT(result("missing").message, HasSubstr("Unable to find executable"));
  EXPECT_TRUE(result("disabled").is_placeholder);
  EXPECT_FALSE(result("skips").is_placeholder);
  EXPECT_FALSE(std::filesystem::exists(path() / "junit.xml"));
  EXPECT_THAT(run({"disabled"}), ElementsAre("disabled skipped", "end"));
}

TEST_F(Ctest, BatchesAreWithinTheUsersSelection) {
  write_tests(R"(
    foreach(name a1 a2 b1 b2 c1)
      add_test(${name} sh -c "echo ${name} >>ran")
    endforeach()
    set_tests_properties(a2 b2 c1 PROPERTIES LABELS unit))");
  write("CMakePresets.json", R"({"version": 3,
    "configurePresets": [{"name": "here", "binaryDir": "${sourceDir}", "generator": "Ninja"}],
    "testPresets": [{"name": "gpu", "configurePreset": "here", "output": {"outputOnFailure": true},
                     "filter": {"include": {"label": "unit", "index": {"start": 2}}}}]})");
  write("Testing/Temporary/LastTestsFailed.log", "2:a2\n4:b2\n");
  for (const auto& [options, expected] : std::map<std::string, Lines>{{"-R b", {"b1", "b2"}},
                                                                      {"-E a", {"b1", "b2", "c1"}},
                                                                      {"-L unit -E a2 -I 2,2", {"c1"}},
                                                                      {"-R a -LE unit", {"a1"}},
                                                                      {"-U ON -R c -I 1,1", {"a1", "c1"}},
                                                                      {"--preset gpu -j8", {"b2", "c1"}},
                                                                      {"--rerun-failed", {"a2", "b2"}}}) {
    SCOPED_TRACE(options);
    write("ran", "");
    ASSERT_EQ(list("ctest " + options + " | tee log"), expected) << errors_text();
    EXPECT_THAT(run({expected.back()}), ElementsAre(expected.back() + " passed", "end"));
    EXPECT_EQ(read("ran"), expected.back() + "\n");
  }
}

TEST_F(Ctest, JoinedTestsShareAGroup) {
  write_tests(R"(
    foreach(name free set_up user clean_up first second lock1 lock2 gpu1 gpu2 serial)
      add_test(${name} true)
    endforeach()
    set_tests_properties(set_up PROPERTIES FIXTURES_SETUP data)
    set_tests_properties(user PROPERTIES FIXTURES_REQUIRED data)
    set_tests_properties(clean_up PROPERTIES FIXTURES_CLEANUP data)
    set_tests_properties(first PROPERTIES DEPENDS second)
    set_tests_properties(lock1 lock2 PROPERTIES RESOURCE_LOCK data)
    set_tests_properties(gpu1 gpu2 PROPERTIES RESOURCE_GROUPS gpus:1)
    set_tests_properties(serial PROPERTIES RUN_SERIAL ON))");
  list("ctest");
  EXPECT_THAT(groups(), ElementsAre(0, 1, 1, 1, 2, 2, 3, 3, 0, 0, 0));
  EXPECT_TRUE(tests.back().is_alone);
  EXPECT_FALSE(tests.front().is_alone);
  write("spec.json", R"({"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}]}]})");
  list_command(
      {.words = {"ctest", "--test-dir", path(), "--quiet", "--resource-spec-file", path() / "spec.json"}});
  EXPECT_THAT(groups(), ElementsAre(0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 0));
  EXPECT_THAT(run({"first", "second", "gpu1", "gpu2"}, 4),
              UnorderedElementsAre("second passed", "first passed", "gpu1 passed", "gpu2 passed", "end"));
}

TEST_F(Ctest, AddedFixturesAreReportedOnlyIfTheyFail) {
  write_tests(R"(
    add_test(set_up mkdir data)
    add_test(user test -d data)
    set_tests_properties(set_up PROPERTIES FIXTURES_SETUP data)
    set_tests_properties(user PROPERTIES FIXTURES_REQUIRED data))");
  EXPECT_THAT(list("ctest -R user"), ElementsAre("set_up", "user"));
  EXPECT_THAT(run({"user"}), ElementsAre("user passed", "end"));
  EXPECT_THAT(run({"user"}), ElementsAre("error: set_up, as a fixture", "user failed", "end"));
  EXPECT_THAT(result("user").message, HasSubstr("Failed test dependencies: set_up"));
  EXPECT_THAT(run({"set_up"}), ElementsAre("set_up failed", "end"));
}

TEST_F(Ctest, RepeatsGiveOneResult) {
  write_tests(R"(
    add_test(fails_later mkdir made)
    add_test(passes_later sh -c "test -f seen || ! touch seen")
    add_test(passes true))");
  list("ctest --repeat until-fail:3");
  EXPECT_THAT(run({"fails_later", "passes"}),
              UnorderedElementsAre("fails_later failed", "passes passed", "end"));
  list("ctest --repeat until-pass:3");
  EXPECT_THAT(run({"passes_later"}), ElementsAre("passes_later passed", "end"));
  EXPECT_EQ(result("passes_later").excuse, Excuse::retry);
}

TEST_F(Ctest, StopsOnFailureAndKeepsAllFailuresForARerun) {
  write_tests("add_test(a false)\nadd_test(b false)\nadd_test(c true)");
  list("ctest --stop-on-failure");
  EXPECT_THAT(run({"a", "c"}), ElementsAre("a failed", "stop", "end"));
  EXPECT_THAT(run({"b"}), ElementsAre("b failed", "stop", "end"));
  EXPECT_THAT(list("ctest --rerun-failed"), ElementsAre("a", "b"));
}

TEST_F(Ctest, NamesAndOutputAreText) {
  write("fake", "    Start 2: b\n2/2 Test #2: b ....   Passed    0.00 sec\n");
  write_tests(R"x(
    add_test([[a (.* "grün"    Passed    0.00 sec]] sh -c "cat fake; exit 1")
    add_test(b false)
    add_test([[c ***Failed...]] true)
    add_test("two\nlines" true))x");
  EXPECT_THAT(run_all("ctest"), ElementsAre("a (.* \"grün\"    Passed    0.00 sec failed", "b failed",
                                            "c ***Failed... passed", "two\nlines passed", "end"));
}

TEST_F(Ctest, AGoogleTestProgramThatRanNothingDoesNotPass) {
  write_tests("set(program \"" SAMPLE_GTEST R"(")
    add_test(passes ${program} --gtest_filter=Passing.*:Skipping.* --gtest_color=yes)
    add_test(none ${program} --gtest_filter=Absent.* --gtest_color=yes)
    add_test(skips ${program} --gtest_filter=Skipping.*)
    add_test(environment env SAMPLE_MODE=environment_skips ${program} --gtest_filter=Passing.*)
    add_test(fails ${program} --gtest_filter=Failing.Assertion)
    add_test(will_fail ${program} --gtest_filter=Failing.Assertion)
    set_tests_properties(will_fail PROPERTIES WILL_FAIL ON))");
  EXPECT_THAT(run_all("ctest"),
              ElementsAre("passes passed", "none skipped", "skips skipped", "environment skipped",
                          "fails failed", "will_fail passed", "end"));
  EXPECT_THAT(result("fails").file, testing::EndsWith("sample_gtest.cpp"));
  EXPECT_GT(result("fails").line, 0);
}

TEST_F(Ctest, ResultsComeWhileAnotherTestHangs) {
  write_tests(R"(
    add_test(hangs sleep 1000)
    add_test(quick true))");
  list("ctest");
  start_batch({}, 2);
  EXPECT_THAT(read_until("quick passed"), ElementsAre("hangs started", "quick passed"));
  process->kill(0);
  EXPECT_THAT(read_until("died"), ElementsAre("died"));
}

TEST_F(Ctest, SaysWhenItCannotDriveTheCommand) {
  write_tests("add_test(a true)");
  write_script("wrapper", "ctest");
  for (const char* script : {"./wrapper", "ctest; true", "true", "ctest | tail -1", "ctest -T Test"}) {
    errors.clear();
    EXPECT_THAT(list(script), testing::IsEmpty()) << script;
    EXPECT_THAT(errors_text(), HasSubstr("'run'")) << script;
  }
  EXPECT_THAT(run_all(R"(ctest "$@"; test ! -f listed)"), ElementsAre("a passed", "end"));
  write("listed", "");
  EXPECT_THAT(run(), ElementsAre("a passed", "error: after the tests", "end"));
  write_tests("add_test(renamed true)");
  EXPECT_THAT(run(), testing::AllOf(testing::Contains("error: choosing the tests"),
                                    testing::Not(testing::Contains("a passed"))));
}

}  // namespace
}  // namespace gauntlet::runners::ctest
