#include "runners/pytest/test_pytest.hpp"

namespace gauntlet::runners {
namespace {

using testing::HasSubstr;
using PytestResults = PytestSuite;

TEST_F(PytestResults, AreThoseOfItsJunitFile) {
  write("test_a.py", R"py(import unittest
@pytest.fixture
def bad_start(): raise OSError("no disk")
@pytest.fixture
def bad_end():
    yield
    raise OSError("stuck")
def helper(): assert 1 == 2
def test_passes(): time.sleep(0.01)
def test_fails():
    print("said before")
    helper()
def test_setup(bad_start): pass
def test_teardown(bad_end): pass
def test_both(bad_end): assert False
def test_skip_then_teardown(bad_end): pytest.skip("no")
def test_skips(): pytest.skip("no GPU")
@pytest.mark.xfail(reason="known")
def test_xfail(): assert False
@pytest.mark.xfail
def test_xpass(): pass
@pytest.mark.xfail(strict=True)
def test_strict(): pass
def test_long(): raise ValueError("\udc80" + "x" * 1000000)
def test_library(): __import__("json").loads("{")
class Old(unittest.TestCase):
    def test_subtest(self):
        for n in range(3):
            with self.subTest(n=n): self.assertNotEqual(n, 1)
def documented():
    """
    >>> 1 + 1
    3
    """
)py");
  write("test_b.py", "pytest.importorskip('not_installed')\n");
  DrivenPytest pytest = start("--doctest-modules");
  EXPECT_EQ(pytest.run_all().outcomes(), (Outcomes{{"test_passes", "passed"},
                                                   {"test_fails", "failed"},
                                                   {"test_setup", "error"},
                                                   {"test_teardown", "error"},
                                                   {"test_both", "failed"},
                                                   {"test_skip_then_teardown", "error"},
                                                   {"test_skips", "skipped"},
                                                   {"test_xfail", "skipped"},
                                                   {"test_xpass", "passed"},
                                                   {"test_strict", "failed"},
                                                   {"test_long", "failed"},
                                                   {"test_library", "failed"},
                                                   {"test_subtest", "failed"},
                                                   {"test_a.documented", "failed"},
                                                   {"test_b.py", "skipped"}}));
  EXPECT_GE(pytest.result("test_passes").seconds, 0.01);
  EXPECT_EQ(pytest.ended.at("test_passes").context, no_context);
  const TestCase& failure = pytest.result("test_fails");
  EXPECT_EQ(failure.message, "assert 1 == 2");
  EXPECT_THAT(failure.text, testing::AllOf(HasSubstr("helper()"), HasSubstr("said before")));
  EXPECT_THAT(failure.file, testing::EndsWith("/test_a.py"));
  EXPECT_EQ(failure.line, 9);
  EXPECT_EQ(pytest.result("test_library").line, 26);
  EXPECT_EQ(pytest.result("test_a.documented").line, 33);
  EXPECT_EQ(pytest.result("test_setup").message, R"(failed on setup with "OSError: no disk")");
  EXPECT_THAT(pytest.result("test_both").text, HasSubstr("stuck"));
  EXPECT_EQ(pytest.result("test_skips").message, "no GPU");
  EXPECT_FALSE(pytest.result("test_skips").is_placeholder);
  EXPECT_TRUE(pytest.result("test_xfail").is_placeholder);
  EXPECT_TRUE(pytest.result("test_b.py").is_placeholder);
  EXPECT_THAT(pytest.result("test_b.py").text, HasSubstr("not_installed"));
  EXPECT_LT(pytest.result("test_long").text.size(), 40'000);
  EXPECT_TRUE(pytest.quit()) << pytest.output;
  EXPECT_THAT(pytest.errors, testing::IsEmpty());
}

}  // namespace
}  // namespace gauntlet::runners
