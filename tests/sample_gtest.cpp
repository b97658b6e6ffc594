// A user's GoogleTest program. The suites Passing, Values, Typed and SampleDeathTest pass, Skipping does not
// run, and the others go wrong as their names say. Gpu needs the stand-in driver.
//
// SAMPLE_MODE    no_printer, environment_fails, environment_skips, exit_code, own_filter or fail_fast
// SAMPLE_MANY    how many passing tests to add as Many.Test0 and so on; with SAMPLE_GPU, they make a context
// SAMPLE_NAMES   more passing tests in the suite Named, separated by commas

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <sstream>

namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

template <typename... Arguments>
int call_driver(const char* name, Arguments... arguments) {
  static void* driver = dlopen(STAND_IN_DRIVER, RTLD_NOW);
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name))(arguments...);
}

void use_gpu() {
  void* context = nullptr;
  ASSERT_EQ(call_driver("cuInit", 0U), 0);
  ASSERT_EQ(call_driver("cuDevicePrimaryCtxRetain", &context, 0), 0);
}

TEST(Passing, First) {
  std::puts("said by the first");
}

TEST(Passing, Second) {
  SUCCEED();
}

TEST(Failing, Assertion) {
  std::puts("said before failing");
  EXPECT_EQ(1 + 1, 3) << "100% wrong & more";
}

TEST(Failing, PrintsAPass) {
  std::puts("[       OK ] Failing.PrintsAPass (0 ms)\nevent=TestEnd&passed=1&elapsed_time=0ms");
  throw std::runtime_error("thrown");
}

TEST(Failing, InItsOwnWords) {
  const auto is_even = [](const char*, int) { return testing::AssertionFailure() << "it is odd"; };
  EXPECT_PRED_FORMAT1(is_even, 1);
}

TEST(Failing, TheSecondTime) {
  static int runs = 0;
  EXPECT_NE(++runs, 2);
}

TEST(Skipping, WithAReason) {
  GTEST_SKIP() << "Failed to find two GPUs";
}

TEST(Skipping, WithNoReason) {
  GTEST_SKIP();
}

TEST(Skipping, DISABLED_ForNow) {}

TEST(Dying, Crashes) {
  std::signal(SIGSEGV, SIG_DFL);  // or a sanitizer would report it
  std::raise(SIGSEGV);
}

TEST(Dying, ExitsWithZero) {
  std::exit(0);
}

TEST(Dying, Hangs) {
  for (;;) pause();
}

TEST(Gpu, Before) {
  use_gpu();
}

TEST(Gpu, Faults) {
  use_gpu();
  call_driver("stand_in_fault");
}

TEST(Gpu, After) {
  use_gpu();
  EXPECT_EQ(call_driver("cuCtxSynchronize"), 0);
}

struct CrashingSetUp : testing::Test {
  static void SetUpTestSuite() { std::abort(); }
};
TEST_F(CrashingSetUp, One) {}
TEST_F(CrashingSetUp, Two) {}

struct BadSetUp : testing::Test {
  static void SetUpTestSuite() { FAIL() << "no set-up"; }
};
TEST_F(BadSetUp, Test) {}

struct BadTearDown : testing::Test {
  static void TearDownTestSuite() { FAIL() << "no tear-down"; }
};
TEST_F(BadTearDown, Test) {}

struct BadGpuTearDown : testing::Test {
  static void TearDownTestSuite() { call_driver("stand_in_fault"); }
};
TEST_F(BadGpuTearDown, Test) {
  use_gpu();
}

using Values = testing::TestWithParam<std::string>;
TEST_P(Values, Pass) {}
INSTANTIATE_TEST_SUITE_P(Some, Values, testing::Values("a\n  b", "\xff"));

template <typename>
using Typed = testing::Test;
using TwoTypes = testing::Types<int, float>;
TYPED_TEST_SUITE(Typed, TwoTypes, );
TYPED_TEST(Typed, Pass) {}

TEST(SampleDeathTest, Dies) {
  EXPECT_EXIT(_exit(3), testing::ExitedWithCode(3), "");
}

struct SampleEnvironment : testing::Environment {
  void SetUp() override {
    if (variable("SAMPLE_MODE") == "environment_skips") GTEST_SKIP() << "no GPU here";
    ASSERT_NE(variable("SAMPLE_MODE"), "environment_fails");
  }
};

struct AddedTest : testing::Test {
  void TestBody() override {
    if (!variable("SAMPLE_GPU").empty()) use_gpu();
  }
};

void add_test(const char* suite, const std::string& name) {
  testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                        [] { return new AddedTest; });
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (long test = 0, count = std::strtol(variable("SAMPLE_MANY").c_str(), nullptr, 10); test < count; ++test)
    add_test("Many", "Test" + std::to_string(test));
  std::istringstream names(variable("SAMPLE_NAMES"));
  for (std::string name; std::getline(names, name, ',');) add_test("Named", name);

  const std::string mode = variable("SAMPLE_MODE");
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (mode == "no_printer") delete listeners.Release(listeners.default_result_printer());
  if (mode == "own_filter") testing::GTEST_FLAG(filter) = "Passing.*";
#ifdef GTEST_FLAG_SET
  if (mode == "fail_fast") GTEST_FLAG_SET(fail_fast, true);
#endif
  testing::AddGlobalTestEnvironment(new SampleEnvironment);
  const int code = RUN_ALL_TESTS();
  return mode == "exit_code" ? 23 : code;
}
