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

TEST_F(PytestResults, FollowPluginsThatRunTestsTheirOwnWay) {
  write("conftest.py", R"py(
def pytest_runtest_protocol(item): return True if item.name == "test_never_called" else None
)py");
  write("test_a.py", R"py(attempts = []
@pytest.mark.flaky(reruns=2)
def test_flaky():
    attempts.append(1)
    assert len(attempts) == 2
@pytest.mark.flaky(reruns=2)
def test_broken(): assert False
@pytest.mark.timeout(0.05)
def test_slow(): time.sleep(100)
@pytest.mark.forked
def test_forked(): pass
@pytest.mark.forked
def test_forked_crash(): os.kill(os.getpid(), 9)
def test_never_called(): pass
)py");
  DrivenPytest pytest = start("-p xdist -p rerunfailures -p timeout -p pytest_forked");
  EXPECT_EQ(pytest.run_all().outcomes(), (Outcomes{{"test_flaky", "passed"},
                                                   {"test_broken", "failed"},
                                                   {"test_slow", "failed"},
                                                   {"test_forked", "passed"},
                                                   {"test_forked_crash", "error"},
                                                   {"test_never_called", "not-run"}}));
  EXPECT_EQ(pytest.result("test_flaky").excuse, Excuse::retry);
  EXPECT_EQ(pytest.result("test_broken").excuse, Excuse::none);
  EXPECT_EQ(pytest.result("test_forked").excuse, Excuse::none);
  EXPECT_TRUE(pytest.quit()) << pytest.output;
}

TEST_F(PytestResults, ATestMayRunAgainInTheSameProcess) {
  write("test_a.py", R"py(import unittest
seen = set()
def fail_once(name):
    if name not in seen:
        seen.add(name)
        assert False
def test_plain(tmp_path): fail_once("plain")
class Old(unittest.TestCase):
    def test_method(self): fail_once("method")
    def test_subtest(self):
        with self.subTest(): fail_once("subtest")
def documented():
    """
    >>> len(seen) >= 0
    True
    """
)py");
  DrivenPytest pytest = start("--doctest-modules");
  EXPECT_TRUE(pytest.run_all().result("test_subtest").is_failure());
  EXPECT_THAT(pytest.run_all().outcomes(), testing::Each(testing::Pair(testing::_, "passed")));
  EXPECT_TRUE(pytest.quit()) << pytest.output;
}

TEST_F(PytestResults, ACrashIsBlamedOnItsTestAndItsLastWordsAreKept) {
  write("test_a.py", R"py(
@pytest.fixture
def talks(): print("from the fixture")
def test_passes(): print("from another test")
def test_aborts(talks):
    os.write(2, b"Assertion `n > 0' failed")
    os.abort()
@pytest.fixture
def leaves(): os._exit(0)
def test_exits(leaves): pass
def test_hangs():
    open("hangs", "w")
    time.sleep(1000)
)py");
  DrivenPytest aborts = start_script("ulimit -c 0; exec $PYTHON -m pytest");
  EXPECT_EQ(aborts.run({0, 1}).running, "test_aborts");
  EXPECT_EQ(aborts.outcomes(), (Outcomes{{"test_passes", "passed"}}));
  EXPECT_EQ(aborts.exited->exit.signal, SIGABRT);
  EXPECT_THAT(aborts.output,
              testing::AllOf(HasSubstr("`n > 0' failed"), HasSubstr("from the fixture"),
                             HasSubstr("in test_aborts"), testing::Not(HasSubstr("another test"))));
  DrivenPytest exits = start();
  EXPECT_EQ(exits.run({0, 2}).running, "test_exits");
  EXPECT_FALSE(exits.exited->is_expected);

  DrivenPytest hangs = start();
  hangs.start({3});
  wait_for_file("hangs");
  hangs.process->kill(30);
  hangs.wait_until([] { return false; });
  EXPECT_EQ(hangs.running, "test_hangs");
  EXPECT_EQ(hangs.exited->exit.signal, SIGTERM);
  EXPECT_THAT(hangs.output, HasSubstr("in test_hangs"));
}

TEST_F(PytestResults, ATestThatMisusesTheSocketDoesNotPass) {
  write("test_a.py", R"py(import stat
def sockets():
    found = []
    for number in range(3, 1024):
        try: found += [number] * stat.S_ISSOCK(os.fstat(number).st_mode)
        except OSError: pass
    return found
def test_writes():
    for number in sockets(): os.write(number, b"rubbish")
def test_closes():
    for number in sockets(): os.close(number)
)py");
  for (const TestNumber test : {0, 1}) {
    DrivenPytest pytest = start();
    EXPECT_THAT(pytest.run({test}).outcomes(), testing::IsEmpty());
    EXPECT_EQ(pytest.running, pytest.tests()[test].name);
    EXPECT_FALSE(pytest.exited->is_expected);
    EXPECT_THAT(pytest.exited->exit.text() + pytest.output, HasSubstr("socket"));
  }
}

TEST_F(PytestResults, OnlyTheOuterPytestReports) {
  folder.write("inner/check.py", "def test_inner(): assert False\n");
  folder.write("lib/mine.py", "");
  write("test_a.py", R"py(from unittest import mock
def test_environment():
    assert [os.environ[name] for name in ("PYTHONPATH", "PYTEST_ADDOPTS", "PYTEST_PLUGINS")] == ["lib", "-k  'test_'", "mine"]
def test_subprocess(): assert subprocess.call([sys.executable, "-m", "pytest", "inner/check.py"]) == 1
def test_main(): assert pytest.main(["inner/check.py"]) == 1
def test_fork():
    if os.fork(): assert os.wait()[1] == 0
@pytest.fixture(scope="session")
def patched():
    with mock.patch("os.write"), mock.patch("os.getpid"), mock.patch("json.dumps"), mock.patch("socket.socket"): yield
def test_patches(patched): pass
def test_after(): pass
)py");
  environment.set("PYTHONPATH", "lib");
  environment.set("PYTEST_ADDOPTS", "-k  'test_'");
  environment.set("PYTEST_PLUGINS", "mine");
  DrivenPytest pytest = start();
  EXPECT_THAT(pytest.run_all().outcomes(),
              testing::AllOf(testing::SizeIs(6), testing::Each(testing::Pair(testing::_, "passed"))));
  EXPECT_TRUE(pytest.quit()) << pytest.output;
}

TEST_F(PytestResults, ALostContextEndsTheBatch) {
  write("test_a.py", R"py(import ctypes
cuda = ctypes.CDLL(os.environ["DRIVER"])
def test_before(): pass
def test_starts():
    cuda.cuInit(0)
    cuda.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0)
@pytest.fixture
def faults_at_end():
    yield
    cuda.stand_in_fault()
def test_faults(faults_at_end): pass
def test_after(): pass
)py");
  witness = folder.path() / "witness.so";
  folder.write("witness.so.record", "");
  environment.set("DRIVER", STAND_IN_DRIVER);
  environment.set("CUDA_INJECTION64_PATH", witness);
  environment.set("CUDA_VISIBLE_DEVICES", "0");
  EXPECT_EQ(start().run({1}).ended.at("test_starts").context, no_context) << "the library is missing";

  std::filesystem::copy_file(WITNESS_LIBRARY, witness);
  DrivenPytest pytest = start();
  EXPECT_EQ(pytest.run_all().ended.size(), 3);
  EXPECT_EQ(pytest.ended.at("test_before").context, no_context);
  EXPECT_EQ(pytest.ended.at("test_starts").context, sound_context);
  EXPECT_EQ(pytest.ended.at("test_faults").context, 700);
  EXPECT_TRUE(pytest.quit()) << pytest.output;
}

}  // namespace
}  // namespace gauntlet::runners
