#include "node/tests/failure_place.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "node/tests/junit_file.hpp"

namespace gauntlet::test {
namespace {

std::string place_in(std::string text) {
  TestCase test{.result = TestCase::Result::failed, .text = std::move(text)};
  node::locate_failure(test);
  return fmt::format("{}:{}", test.file, test.line);
}

TEST(FailurePlace, IsTheInnermostOfTheUsersOwnFrames) {
  EXPECT_EQ(place_in(">  f()\n\nt/test_a.py:3: \n_ _ _\nt/lib.py:9: \n_ _ _\nE   KeyError: x.py:1: no\n\n"
                     "/usr/lib/python3.11/json/decoder.py:353: KeyError"),
            "t/lib.py:9");
  EXPECT_EQ(place_in("t/test_a.py:3: in test_a\n    f()\n../v/site-packages/c/a.py:5: in f\n    g()\n"
                     "cupy/_core/core.pyx:80: in g\nE   TypeError"),
            "t/test_a.py:3");
  EXPECT_EQ(place_in("Traceback (most recent call last):\n  File \"/my src/a.py\", line 4, in test_a\n"
                     "    f()\n  File \"/v/dist-packages/b.py\", line 8, in f\nOSError: no"),
            "/my src/a.py:4");
  EXPECT_EQ(place_in("/v/site-packages/a.py:1: in f\n/v/site-packages/b.py:2: in g"),
            "/v/site-packages/b.py:2");
}

TEST(FailurePlace, BelongsToTheFailureThatEndedTheTest) {
  EXPECT_EQ(
      place_in("a.py:1: KeyError\n\nDuring handling of the above exception, another exception occurred:\n"
               "a.py:5: OSError\n----- Captured stderr call -----\nb.py:7: UserWarning"),
      "a.py:5");
  EXPECT_EQ(place_in("Current thread 0x7f (most recent call first):\n  File \"a.py\", line 2 in f\n"
                     "  File \"a.py\", line 9 in test_f\n\nThread 0x7e (most recent call first):\n"
                     "  File \"b.py\", line 1 in wait"),
            "a.py:2");
}

TEST(FailurePlace, IsTheFirstAssertionOfACompiledTest) {
  EXPECT_EQ(place_in("../t/sort.cu:12\nExpected equality\n../t/sort.cu:20\nFailed"), "../t/sort.cu:12");
  EXPECT_EQ(place_in("sort.cpp:12: Failure\nValue of: x"), "sort.cpp:12");
  EXPECT_EQ(place_in("FAILED:\n  CHECK( 1==2 )\nat c.cpp:4"), "c.cpp:4");
}

TEST(FailurePlace, IsNotMadeUp) {
  for (const char* text : {"", "unknown file\nC++ exception", "localhost:8080", "see a.py:3",
                           "a.py:99999999999", "a.py:", "  File \"<string>\", line 1, in f"})
    EXPECT_EQ(place_in(text), ":0") << text;
}

TEST(FailurePlace, FallsBackOnTheAttributesOfJunit) {
  std::vector<std::string> places;
  node::read_junit(R"(<testsuite>
      <testcase name="a" file="a.py" line="0"><failure message="no"/></testcase>
      <testcase name="b" file="b.cpp" line="6"><failure message="no"/></testcase>
      <testcase name="c" file="c.py" line="6"><failure>c.py:9: AssertionError</failure></testcase>
      <testcase name="d" file="d.py" line="6" timestamp="x"><error>site-packages/x.py:9: E</error></testcase>
      <testcase name="e" file="e.py" line="6"/></testsuite>)",
                   "junit.xml", [&](const TestCase& test) {
                     places.push_back(fmt::format("{}:{}", test.file, test.line));
                   });
  EXPECT_THAT(places, testing::ElementsAre("a.py:1", "b.cpp:6", "c.py:9", "d.py:6", ":0"));
}

}  // namespace
}  // namespace gauntlet::test
