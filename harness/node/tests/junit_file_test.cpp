#include "node/tests/junit_file.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>

#include "model/text.hpp"
#include "node/tests/report_text.hpp"
#include "process/files.hpp"

namespace gauntlet::node {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

struct ReadJunit {
  explicit ReadJunit(std::string_view xml) {
    extras = read_junit(xml, "r.xml", [&](TestCase test) {
               cut_long_texts(tests.emplace_back(std::move(test)));
             }).value();
  }

  // "a passed, b failed", then "runner: NAME" for each runner error, then "cut short".
  std::string summary() const {
    constexpr std::array words{" passed", " failed", " error", " skipped"};
    std::vector<std::string> parts;
    parts.reserve(tests.size());
    for (const TestCase& test : tests) parts.push_back(test.name + words.at(static_cast<int>(test.result)));
    for (const TestCase& error : extras.runner_errors) parts.push_back("runner: " + error.name);
    if (extras.is_cut_short) parts.emplace_back("cut short");
    return join(parts);
  }

  std::vector<TestCase> tests;
  ReportExtras extras;
};

// These files were written by the runners themselves.
ReadJunit junit_sample(const std::string& name) {
  return ReadJunit(process::MappedFile(GAUNTLET_SOURCE_DIR "/tests/data/reports/" + name + ".xml").bytes());
}

std::string junit_summary(std::string_view xml) {
  return ReadJunit(xml).summary();
}

TestCase junit_case_with(std::string_view content) {
  return ReadJunit(fmt::format("<testsuite><testcase name='a'>{}</testcase></testsuite>", content))
      .tests.at(0);
}

TEST(JunitFiles, OfPytestKeepATeardownErrorAfterASkip) {
  const ReadJunit read = junit_sample("pytest-kinds");
  EXPECT_EQ(
      read.summary(),
      "test_pass passed, test_fail failed, test_skip skipped, test_xfail skipped, test_skip_teardown error, "
      "test_fail_teardown failed, test_fail_teardown error, test_pass_teardown error");
  EXPECT_EQ(read.tests.at(2).message, "no GPU");
  EXPECT_THAT(read.tests.at(4).message, HasSubstr("teardown broke"));
  EXPECT_THAT(read.tests.at(4).text, testing::Not(HasSubstr("no GPU")));
  EXPECT_EQ(junit_sample("pytest-subtests").summary(),
            "test_ok passed, test_mixed failed, test_oneskip skipped, test_u failed");
}

TEST(JunitFiles, OfPytestCountOnlyTheLastAttempt) {
  EXPECT_EQ(junit_sample("pytest-reruns").summary(),
            "test_never failed, test_pass passed, test_then_pass passed, test_then_skip skipped");
  EXPECT_EQ(junit_sample("pytest-reruns-renamed").summary(), "test_then_skip skipped");
  EXPECT_EQ(junit_summary("<testsuite name='pytest' tests='9'><testcase name='a'/><testcase name='b'/>"
                          "<testcase name='a'><skipped/></testcase></testsuite>"),
            "b passed, a skipped");
  EXPECT_EQ(junit_summary("<testsuite tests='1'><testcase name='a'/><testcase name='a'><skipped/></testcase>"
                          "</testsuite>"),
            "a skipped");
}

TEST(JunitFiles, OfOtherRunnersKeepEqualNames) {
  for (const char* counts : {"", "tests='2'", "tests='0'"}) {
    EXPECT_EQ(junit_summary(
                  fmt::format("<testsuite {}><testcase name='a'/><testcase name='a'/></testsuite>", counts)),
              "a passed, a passed");
  }
  EXPECT_EQ(
      junit_summary("<testsuite tests='1'><testcase name='a' status='run'/><testcase name='a' status='run'/>"
                    "</testsuite>"),
      "a passed, a passed");
}

TEST(JunitFiles, OfPytestShowThatItQuitOrBroke) {
  EXPECT_EQ(junit_sample("pytest-exit").summary(), "test_a passed, cut short");
  EXPECT_EQ(junit_sample("pytest-exit-in-rerun").summary(), "test_a passed, cut short");
  EXPECT_EQ(junit_sample("pytest-internal").summary(), "runner: internal");
  EXPECT_EQ(junit_sample("pytest-import").summary(), "runner: test_import");
  EXPECT_THAT(junit_sample("pytest-import").extras.runner_errors.at(0).text, HasSubstr("No module named"));
}

TEST(JunitFiles, OfGoogleTestShowWhatDidNotRun) {
  const ReadJunit read = junit_sample("googletest-kinds");
  EXPECT_EQ(read.summary(), "A passed, Pass passed, Skip skipped, DISABLED_Off skipped, FailSkip failed");
  EXPECT_THAT(read.tests.at(4).text, AllOf(HasSubstr("first"), HasSubstr("second")));
  EXPECT_EQ(junit_sample("googletest-environment-skip").summary(), "A skipped");
  EXPECT_EQ(junit_sample("googletest-list").summary(), "A skipped");
  EXPECT_EQ(junit_sample("googletest-environment-failure").summary(),
            "A skipped, runner: NonTestSuiteFailure");
  EXPECT_EQ(junit_sample("googletest-suite-failure").summary(), "A skipped, runner: Suite");
}

TEST(JunitFiles, OfGoogleTestTellTimeZeroFromAClockThatWasNeverSet) {
  const auto started_at = [](const char* time) {
    return junit_summary(fmt::format(
        "<testsuite><testcase name='a' status='run' result='completed' time='0' timestamp='{}'/></testsuite>",
        time));
  };
  for (const char* time : {"1970-01-01T00:00:00", "1970-01-01T05:30:00.000", "1969-12-31T23:15:30.000"})
    EXPECT_EQ(started_at(time), "a skipped") << time;
  EXPECT_EQ(started_at("1970-01-01T00:07:12.345"), "a passed");
}

TEST(JunitFiles, OfCtestTellASkipFromATestThatCouldNotStart) {
  const ReadJunit read = junit_sample("ctest");
  EXPECT_EQ(read.summary(),
            "pass passed, fail failed, skip_code skipped, skip_text skipped, off skipped, missing error, "
            "needs_fixture error, needs_file error, slow failed, runner: missing, runner: needs_fixture, "
            "runner: needs_file");
  EXPECT_EQ(read.tests.at(1).text, "out of memory");
  EXPECT_EQ(read.tests.at(5).message, "Unable to find executable");
  EXPECT_EQ(read.tests.at(5).text, "Unable to find executable: ./nothing");
}

TEST(JunitFiles, OfCatch2DoctestNextestAndUnittest) {
  EXPECT_EQ(junit_sample("catch2").summary(),
            "ok passed, ok/s passed, known skipped, should skipped, shouldbut passed, skip skipped, "
            "secskip/a skipped, failskip failed");
  EXPECT_EQ(junit_sample("doctest").summary(), "ok/s passed, known failed, throws error");
  EXPECT_EQ(junit_sample("nextest").summary(), "flaky passed, ok passed, bad failed");
  EXPECT_EQ(junit_sample("unittest").summary(),
            "test_p passed, test_a skipped, test_x skipped, test_u (i=1) failed, test_u (i=2) failed, "
            "setUpClass (ut.U) skipped, runner: test_import");
}

TEST(JunitFiles, ShowAFailureInEachDialect) {
  EXPECT_EQ(junit_summary("<testsuite><testcase name='a' status='FAILED'><skipped/></testcase></testsuite>"),
            "a failed");
  EXPECT_EQ(junit_summary("<j:testsuite><j:testcase name='a'><j:failure/></j:testcase></j:testsuite>"),
            "a failed");
  EXPECT_EQ(junit_case_with("<rerunError><stackTrace>at f</stackTrace></rerunError>").text, "at f");
  EXPECT_EQ(junit_case_with("<flakyError/>").result, TestCase::Result::passed);
}

TEST(JunitFiles, GiveCasesThatAreNoTestsAsRunnerErrors) {
  for (const char* start :
       {"name='[build failed]'><error message='Build error'/>",
        "name='Failure'><error message='Runtime error'/>", "name='boost_test-setup-teardown'><failure/>",
        "name='setUpClass (m.T)'><error/>", "name='' classname='org.T'><error/>",
        "name='a.js' classname='Test suite failed to run'><error/>"}) {
    EXPECT_THAT(
        junit_summary(fmt::format("<testsuite errors='1'><testcase {}</testcase></testsuite>", start)),
        testing::MatchesRegex("runner: [^,]+"));
  }
  EXPECT_EQ(
      junit_summary(
          "<testsuite errors='1' name='boost-test-framework'><testcase name='test-setup'/></testsuite>"),
      "runner: boost-test-framework");
}

TEST(JunitFiles, ShowFailuresThatNoTestCaseHasOnce) {
  EXPECT_EQ(junit_summary(
                "<testsuite name='s' errors='1'><error message='set-up'/><testcase name='a'/></testsuite>"),
            "a passed, runner: s");
  EXPECT_EQ(junit_summary(
                "<testsuites errors='2' disabled='0'><testsuite errors='2'><testcase name='a'/></testsuite>"
                "</testsuites>"),
            "a passed, runner: r.xml");
  const std::string failed = "<testcase name='a'><failure/></testcase>";
  EXPECT_EQ(junit_summary("<testsuites><testsuite>" + failed +
                          "</testsuite><testsuite name='s' errors='1'/></testsuites>"),
            "a failed, runner: s");
  EXPECT_EQ(junit_summary("<testsuite failures='2' disabled='0'>" + failed + "</testsuite>"),
            "a failed, runner: r.xml");
  EXPECT_EQ(junit_summary("<testsuite failures='2'>" + failed + "</testsuite>"), "a failed");
}

TEST(JunitFiles, AreCutShortIfTheyCountCasesThatTheyDoNotList) {
  EXPECT_EQ(junit_summary("<testsuite tests='2' disabled='0'><testcase name='a'/></testsuite>"),
            "a passed, cut short");
  EXPECT_EQ(junit_summary("<testsuite tests='2'><testcase name='a'/></testsuite>"), "a passed");
  EXPECT_EQ(junit_summary("<testsuite tests='2'/>"), "cut short");
  EXPECT_EQ(junit_summary("<testsuite tests='0'/>"), "");
}

TEST(JunitFiles, KeepAllOfAFailuresText) {
  const TestCase test = junit_case_with(
      "<failure message='one'>a <![CDATA[b]]> <![CDATA[c]]></failure><error message='two'>d</error>"
      "<system-out>noise</system-out>");
  EXPECT_EQ(test.message, "one");
  EXPECT_EQ(test.text, "a b c\ntwo\nd");
  EXPECT_EQ(junit_case_with("<failure/><system-out>a</system-out><system-err>b</system-err>").text, "a\nb");
  EXPECT_THAT(junit_case_with("<failure message='" + std::string(2000, 'x') + "end'/>").text,
              EndsWith("end"));
}

TEST(JunitFiles, UseASuitesOutputOnlyForItsOneTest) {
  const std::string rest =
      "<testcase name='a'><error message='exit 1'/></testcase><system-out>log</system-out></testsuite>";
  EXPECT_EQ(ReadJunit("<testsuite>" + rest).tests.back().text, "log");
  EXPECT_EQ(ReadJunit("<testsuite><testcase name='b'/>" + rest).tests.back().text, "");
}

TEST(JunitFiles, KeepWholeLinesFromBothEndsOfALongText) {
  std::string lines;
  for (int line = 0; line < 9000; ++line) lines += fmt::format("line {} ends\n", line);
  const std::string text = junit_case_with("<failure>" + lines + "</failure>").text;
  EXPECT_THAT(text, AllOf(StartsWith("line 0 "), HasSubstr(" ends\n["), HasSubstr(" bytes left out]\nline "),
                          EndsWith("line 8999 ends")));
  EXPECT_LT(text.size(), 17000);

  const std::string one_long_line = join(std::vector<std::string>(9000, "€"), "");
  EXPECT_THAT(junit_case_with("<failure>" + one_long_line + "</failure>").text,
              AllOf(HasSubstr("€\n["), HasSubstr("]\n€")));
}

TEST(JunitFiles, KeepLongNamesDistinct) {
  const ReadJunit read(fmt::format("<testsuite><testcase name='{0}1'/><testcase name='{0}2'/></testsuite>",
                                   std::string(5000, 'x')));
  EXPECT_NE(read.tests.at(0).name, read.tests.at(1).name);
  EXPECT_LT(read.tests.at(0).name.size(), 1100);
}

TEST(JunitFiles, AreReadInTheirEncoding) {
  const auto file = [](const char* encoding, const char* name) {
    return fmt::format("<?xml version='1.0' encoding='{}'?><testsuite><testcase name='{}'/></testsuite>",
                       encoding, name);
  };
  EXPECT_EQ(junit_summary(file("windows-1252", "\xe9\x80\x81!")), "é€\uFFFD! passed");
  EXPECT_EQ(junit_summary(file("ISO-8859-1", "\xe9")), "é passed");
  EXPECT_EQ(junit_summary(file("ISO-8859-15", "\xa4")), "€ passed");
  for (const char* wrong : {"UTF-16", "unheard-of"}) EXPECT_EQ(junit_summary(file(wrong, "é")), "é passed");
  EXPECT_EQ(junit_summary("\xef\xbb\xbf" + file("UTF-8", "é")), "é passed");

  std::string little_endian;
  std::string big_endian;
  for (const char byte : file("UTF-16", "\xe9")) {
    little_endian += {byte, '\0'};
    big_endian += {'\0', byte};
  }
  for (const std::string& xml :
       {little_endian, big_endian, "\xff\xfe" + little_endian, "\xfe\xff" + big_endian})
    EXPECT_EQ(junit_summary(xml), "é passed");
}

TEST(JunitFiles, AreToldFromOtherXmlAndMustBeWhole) {
  const TestSink none = [](const TestCase& test) { ADD_FAILURE() << test.name; };
  EXPECT_FALSE(read_junit("<coverage><unclosed>", "coverage.xml", none));
  EXPECT_FALSE(read_junit("a test's bad input", "bad.xml", none));
  EXPECT_TRUE(is_report_in_another_format("<?xml version='1.0'?><Catch2TestRun name='a'><TestCase"));
  EXPECT_FALSE(is_report_in_another_format("<system version='1'/>"));
  for (const char* xml :
       {"<testsuite><testcase name='a'/>", "<?xml version='1.0'?><testsu", "<?xml vers", ""})
    EXPECT_THROW(read_junit(xml, "r.xml", none), std::runtime_error) << xml;
}

TEST(JunitFiles, MayBeLargeOrDeep) {
  constexpr std::size_t count = 200'000;
  std::string large = "<testsuite name='pytest'>";
  std::string opened;
  std::string closed;
  for (std::size_t index = 0; index < count; ++index) {
    large += fmt::format("<testcase classname='ops' name='test_{}' time='0.01'/>", index);
    opened += "<testsuite>";
    closed += "</testsuite>";
  }
  std::size_t read = 0;
  const TestSink counter = [&](const TestCase&) { ++read; };
  read_junit(large + "</testsuite>", "r.xml", counter);
  EXPECT_EQ(read, count);
  EXPECT_EQ(junit_summary(opened + "<testcase name='a'/>" + closed), "a passed");
}

}  // namespace
}  // namespace gauntlet::node
