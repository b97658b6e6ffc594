#include "model/tests/tests.hpp"

#include <gmock/gmock.h>

namespace gauntlet::test {
namespace {

TestCase numbered(int number) {
  TestCase test{.class_name = "suite", .name = std::to_string(number), .seconds = number * 0.5};
  if (number % 7 == 0) test.result = TestCase::Result::skipped;
  if (number % 9001 == 1) {
    test.result = TestCase::Result::failed;
    test.text = std::string("a\0b", 3);
    test.diagnosis = {.cause = Cause::crash};
    test.excuse = number > 1 ? Excuse::expect : Excuse::none;
  }
  return test;
}

TestList list_of(int first, int end) {
  TestList::Builder builder;
  for (int number = first; number < end; ++number) builder.add(numbered(number));
  return std::move(builder).finish();
}

TEST(TestLists, GiveBackEachTestInOrderAcrossBlocks) {
  TestList tests = list_of(0, 12'345);
  tests.append(list_of(12'345, 20'000));
  int next = 0;
  tests.for_each([&](const TestCase& test) {
    const TestCase wanted = numbered(next++);
    ASSERT_EQ(std::tuple(test.id(), test.result, test.seconds, test.text, test.excuse),
              std::tuple(wanted.id(), wanted.result, wanted.seconds, wanted.text, wanted.excuse));
  });
  EXPECT_EQ(next, 20'000);
}

TEST(TestLists, CountTheirTestsAndFindTheirFailures) {
  const TestList tests = list_of(0, 20'000);
  const TestCounts counts = tests.counts();
  EXPECT_EQ(std::tuple(counts.total(), counts.failed, counts.expected, counts.skipped),
            std::tuple(20'000, 1, 2, 2857));
  std::vector<std::string> failures;
  tests.for_each_failure([&](const TestCase& test) {
    failures.push_back(test.name + " " + std::string(name_of(test.diagnosis.value_or(Diagnosis{}).cause)));
  });
  EXPECT_THAT(failures, testing::ElementsAre("1 crash", "9002 crash", "18003 crash"));
  EXPECT_TRUE(list_of(0, 0).empty());
}

}  // namespace
}  // namespace gauntlet::test
