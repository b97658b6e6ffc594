#include "runners/batches/test_helpers.hpp"

namespace gauntlet::runners::gtest {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Gtest : public batches::DrivenProcess {
 protected:
  Gtest() : DrivenProcess(start_gtest) {
    const char* other = std::getenv("GAUNTLET_SAMPLE_GTEST");
    std::filesystem::create_symlink(other != nullptr ? other : SAMPLE_GTEST, path() / "tests");
  }

  void add_witness() {
    setup.witness = path() / "witness.so";
    std::filesystem::create_symlink(WITNESS_LIBRARY, setup.witness);
    write("witness.so.record", "");
  }
};

TEST_F(Gtest, ListsWhatTheCommandSelects) {
  EXPECT_THAT(list_command({.words = {path() / "tests", "--gtest_filter=Passing.*:*Values*:Typed*-*Second"}}),
              testing::UnorderedElementsAre("Passing.First", "Typed/0.Pass", "Typed/1.Pass",
                                            "Some/Values.Pass/0", "Some/Values.Pass/1"));
  EXPECT_NE(tests[0].module, tests[1].module);
  EXPECT_EQ(tests[3].module, tests[4].module);
  EXPECT_THAT(run({"Typed/1.Pass", "Some/Values.Pass/0"}),
              ElementsAre("Typed/1.Pass passed", "Some/Values.Pass/0 passed", "end"));
  EXPECT_THAT(run({"Passing.First"}), ElementsAre("Passing.First passed", "end"));
  EXPECT_EQ(ended["Passing.First"].context, no_context);
  process->quit(true);
  EXPECT_THAT(read_until("exited"), ElementsAre("exited"));
}

TEST_F(Gtest, RunsAllOfAShard) {
  setup.environment.set("GTEST_FILTER", "Passing.*:Typed*");
  const Lines expected{"Passing.Second passed", "Typed/1.Pass passed", "end"};
  EXPECT_EQ(run_all("GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=1 ./tests"), expected);
  setup.environment.set("GTEST_TOTAL_SHARDS", "2");
  setup.environment.set("GTEST_SHARD_INDEX", "1");
  EXPECT_EQ(run_all("./tests"), expected);
}

TEST_F(Gtest, ALaterProcessDoesNotListAgain) {
  list("echo >>starts; ./tests --gtest_filter=Passing.First");
  const std::vector<ListedTest> earlier = tests;
  setup.list = &earlier;
  list_command(setup.command);
  EXPECT_THAT(run(), ElementsAre("Passing.First passed", "end"));
  EXPECT_EQ(read("starts"), "\n\n");
}

TEST_F(Gtest, TellsFailuresFromSkipsWhateverIsPrinted) {
  setup.environment.set("GTEST_FILTER", "Passing.*:Failing.Assertion:Failing.PrintsAPass:Skipping.*");
  for (const char* script :
       {"./tests", "GTEST_BRIEF=1 ./tests", "./tests --gtest_color=yes --gtest_break_on_failure",
        "SAMPLE_MODE=no_printer ./tests", "./tests 2>&1 | tee log", "./tests >log || true",
        "./tests --gtest_shuffle --gtest_print_time=0"}) {
    SCOPED_TRACE(script);
    EXPECT_THAT(run_all(script),
                testing::UnorderedElementsAre("Passing.First passed", "Passing.Second passed",
                                              "Failing.Assertion failed", "Failing.PrintsAPass failed",
                                              "Skipping.WithAReason skipped", "Skipping.WithNoReason skipped",
                                              "Skipping.DISABLED_ForNow skipped", "end"));
    const TestCase& failure = ended["Failing.Assertion"].result;
    EXPECT_THAT(failure.message, HasSubstr("100% wrong & more"));
    EXPECT_THAT(failure.text, HasSubstr("100% wrong & more"));
    EXPECT_THAT(failure.file, testing::EndsWith("sample_gtest.cpp"));
    EXPECT_GT(failure.line, 0);
    EXPECT_EQ(ended["Skipping.WithAReason"].result.message, "Failed to find two GPUs");
    EXPECT_FALSE(ended["Skipping.WithAReason"].result.is_placeholder);
    EXPECT_TRUE(ended["Skipping.DISABLED_ForNow"].result.is_placeholder);
  }
}

TEST_F(Gtest, AFailureHasOnlyItsOwnOutput) {
  run_all("./tests --gtest_filter=Passing.First:Failing.*");
  EXPECT_THAT(ended["Failing.Assertion"].result.text,
              testing::AllOf(HasSubstr("said before failing"), Not(HasSubstr("the first")),
                             Not(HasSubstr("thrown"))));
  EXPECT_EQ(ended["Failing.InItsOwnWords"].result.result, TestCase::Result::failed);
}

TEST_F(Gtest, AFailureThatLooksLikeASkipStillFails) {
  EXPECT_THAT(run_all("SAMPLE_MODE=no_printer ./tests --gtest_filter=*Assertion:*InItsOwnWords"),
              testing::Contains("error: Failing.InItsOwnWords"));
  EXPECT_THAT(run_all("SAMPLE_MODE=no_printer ./tests --gtest_filter=*InItsOwnWords:*Crashes"),
              testing::Contains("error: Failing.InItsOwnWords"));
}

TEST_F(Gtest, RunsDisabledTestsWhenAsked) {
  EXPECT_THAT(run_all("./tests --gtest_filter=*ForNow --gtest_also_run_disabled_tests"),
              ElementsAre("Skipping.DISABLED_ForNow passed", "end"));
}

TEST_F(Gtest, RepeatsGiveTheWorstResult) {
  setup.environment.set("GTEST_FILTER", "Passing.First:*TheSecondTime");
  EXPECT_THAT(run_all("./tests --gtest_repeat=3"),
              ElementsAre("Passing.First passed", "Failing.TheSecondTime failed", "end"));
  write_script("wrapper", R"(exec ./tests --gtest_repeat=3 "$@")");
  EXPECT_THAT(run_all("./wrapper"), testing::Contains("error: Failing.TheSecondTime, run again"));
}

TEST_F(Gtest, FailFastAsksToStop) {
  setup.environment.set("GTEST_FILTER", "*Assertion:*WithNoReason:Typed/0.*");
  EXPECT_THAT(run_all("./tests --gtest_fail_fast"), ElementsAre("Failing.Assertion failed", "stop", "end"));
  EXPECT_THAT(run_all("SAMPLE_MODE=fail_fast ./tests"),
              ElementsAre("Failing.Assertion failed", "Skipping.WithNoReason not-run", "stop", "end"));
}

TEST_F(Gtest, DeathTestsOfBothStylesPass) {
  for (const std::string style : {"fast", "threadsafe"}) {
    EXPECT_THAT(run_all("./tests --gtest_filter=*DeathTest*:*First --gtest_death_test_style=" + style),
                ElementsAre("SampleDeathTest.Dies passed", "Passing.First passed", "end"));
  }
}

TEST_F(Gtest, ADeathLeavesItsTestStarted) {
  for (const std::string test : {"Dying.Crashes", "Dying.ExitsWithZero"}) {
    EXPECT_THAT(
        run_all("./tests --gtest_filter=*First:*WithAReason:Typed*:" + test + " || true"),
        ElementsAre("Passing.First passed", "Skipping.WithAReason skipped", test + " started", "died"));
  }
  list("./tests");
  start_batch({"Passing.First", "Dying.Hangs"});
  EXPECT_THAT(read_until("Dying.Hangs started"), ElementsAre("Passing.First passed", "Dying.Hangs started"));
  process->kill(0);
  EXPECT_THAT(read_until("died"), ElementsAre("died"));
}

TEST_F(Gtest, FailuresOutsideTestsAreReported) {
  EXPECT_THAT(run_all("./tests --gtest_filter=BadSetUp.*:BadTearDown.*"),
              ElementsAre("error: BadSetUp: SetUpTestSuite or TearDownTestSuite", "BadSetUp.Test error",
                          "BadTearDown.Test passed",
                          "error: BadTearDown: SetUpTestSuite or TearDownTestSuite", "end"));
  setup.environment.set("GTEST_FILTER", "Passing.First");
  EXPECT_THAT(run_all("SAMPLE_MODE=environment_fails ./tests"),
              ElementsAre("error: global test environment", "Passing.First error", "end"));
  EXPECT_THAT(run_all("SAMPLE_MODE=environment_skips ./tests"), ElementsAre("Passing.First skipped", "end"));
  EXPECT_THAT(run_all("SAMPLE_MODE=exit_code ./tests"),
              ElementsAre("Passing.First passed", "error: after the tests", "end"));
}

TEST_F(Gtest, SaysWhenItsOptionsDoNotArrive) {
  setup.environment.set("GTEST_FILTER", "Passing.*");
  write_script("wrapper", "./tests");
  for (const char* script :
       {"./wrapper", "./tests; echo done", "true", "./missing", R"(./tests "$@"; ./tests "$@")"}) {
    errors.clear();
    EXPECT_THAT(list(script), testing::IsEmpty()) << script;
    EXPECT_THAT(errors_text(), HasSubstr(R"(write "$@" where)")) << script;
  }
  list("SAMPLE_MODE=own_filter ./tests");
  EXPECT_THAT(run({"Passing.First"}), testing::Contains("error: choosing the tests"));
}

TEST_F(Gtest, NamesAreText) {
  setup.environment.set("SAMPLE_NAMES", "a-b,a_b,x:y*,grün & \"50%\"=\\u00e9");
  list("./tests --gtest_filter=Named.*");
  EXPECT_THAT(
      run({"Named.a-b", "Named.x:y*", "Named.grün & \"50%\"=\\u00e9"}),
      ElementsAre("Named.a-b passed", "Named.x:y* passed", "Named.grün & \"50%\"=\\u00e9 passed", "end"));
}

TEST_F(Gtest, ABatchMayBeLongerThanAnArgument) {
  const Lines lines =
      run_all("SAMPLE_MANY=12000 ./tests --gtest_filter=Many.* --gtest_output=xml:report.xml");
  EXPECT_EQ(std::ranges::count_if(lines, [](const std::string& line) { return line.ends_with(" passed"); }),
            12000);
  EXPECT_EQ(lines.size(), 12001);
  EXPECT_FALSE(std::filesystem::exists(path() / "report.xml"));
}

TEST_F(Gtest, AFaultEndsTheBatchAtItsTest) {
  add_witness();
  EXPECT_THAT(run_all("./tests --gtest_filter=Passing.First:Gpu.*"),
              ElementsAre("Passing.First passed", "Gpu.Before passed", "Gpu.Faults passed", "end"));
  EXPECT_EQ(ended["Passing.First"].context, no_context);
  EXPECT_EQ(ended["Gpu.Before"].context, sound_context);
  EXPECT_EQ(ended["Gpu.Faults"].context, 700);
  EXPECT_THAT(output, Not(HasSubstr("[ RUN      ] Gpu.After")));
  EXPECT_THAT(run({"Gpu.After"}), ElementsAre("Gpu.After passed", "end"));

  EXPECT_THAT(run_all("./tests --gtest_filter=Gpu.Faults --gtest_repeat=2"),
              ElementsAre("Gpu.Faults passed", "end"));
  EXPECT_EQ(ended["Gpu.Faults"].context, 700);
}

TEST_F(Gtest, AFaultInATearDownIsNotBlamedOnTheNextTest) {
  add_witness();
  EXPECT_THAT(run_all("./tests --gtest_filter=BadGpuTearDown.*:Typed*"),
              ElementsAre("BadGpuTearDown.Test passed", "error: BadGpuTearDown", "end"));
}

}  // namespace
}  // namespace gauntlet::runners::gtest
