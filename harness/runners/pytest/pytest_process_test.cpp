#include "runners/pytest/test_pytest.hpp"

namespace gauntlet::runners {
namespace {

using testing::HasSubstr;
using PytestCommand = PytestSuite;
using PytestBatches = PytestSuite;

TEST_F(PytestCommand, ListsTestsAfterAllHooks) {
  write("conftest.py", R"py(
@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items): items.reverse()
@pytest.fixture
def benchmark(): pass
)py");
  write("test_a.py", R"py(
class TestB:
    @pytest.mark.parametrize("text", ["x::y[0]"])
    def test_c(self, text): pass
def test_deselected(): pass
def test_speed(benchmark): pass
)py");
  write("d[1]/test_e.py", "def test_f(): pass\n");
  const DrivenPytest pytest = start("-k 'not deselected'");
  const auto is = [](const char* class_name, const char* name, bool is_alone) {
    return testing::FieldsAre(class_name, name, testing::_, 0, is_alone, true);
  };
  EXPECT_THAT(pytest.tests(), testing::UnorderedElementsAre(is("test_a.py::TestB", "test_c[x::y[0]]", false),
                                                            is("test_a.py", "test_speed", true),
                                                            is("d[1]/test_e.py", "test_f", false)));
  const auto find = [&](const char* name) {
    return std::ranges::find(pytest.tests(), name, &ListedTest::name);
  };
  EXPECT_LT(find("test_speed"), find("test_c[x::y[0]]"));
  EXPECT_EQ(find("test_speed")->module, find("test_c[x::y[0]]")->module);
  EXPECT_NE(find("test_speed")->module, find("test_f")->module);
  EXPECT_FALSE(pytest.list->merges_at_exit);
}

TEST_F(PytestCommand, GroupsTestsThatDependOnEachOther) {
  write("test_a.py", R"py(
@pytest.mark.xdist_group("db")
def test_1(): pass
def test_2(): pass
@pytest.mark.incremental
class TestSteps:
    def test_3(self): pass
    def test_4(self): pass
)py");
  write("test_b.py", "@pytest.mark.xdist_group(name='db')\ndef test_5(): pass\n");
  write("test_c.py", "@pytest.mark.dependency()\ndef test_6(): pass\ndef test_7(): pass\n");
  write("test_d.py", "@pytest.mark.order(after='test_e.py::test_9')\ndef test_8(): pass\n");
  write("test_e.py", "def test_9(): pass\n");
  const auto groups = [&](const std::string& options) {
    std::string digits;
    const DrivenPytest pytest = start(options);
    for (const ListedTest& test : pytest.tests()) digits += std::to_string(test.group);
    return digits;
  };
  EXPECT_EQ(groups(""), "102213344");
  EXPECT_EQ(groups("-p xdist -n 2 --dist loadfile"), "111112233");
  EXPECT_EQ(groups("-p xdist -n 2 --dist loadscope"), "112213344");
  write("test_f.py", "@pytest.mark.dependency(depends=['named'], scope='session')\ndef test_10(): pass\n");
  EXPECT_EQ(groups(""), "1022133443");
}

TEST_F(PytestCommand, MayWrapPytest) {
  write("test_a.py", "import mine\ndef test_fails(): assert False\n");
  folder.write("lib/mine.py", "");
  folder.write("wrapper.py",
               "import subprocess, sys\nsys.exit(2 * subprocess.call([sys.executable, '-m', 'pytest']))\n");
  for (const char* script : {"PYTHONPATH=lib PYTEST_ADDOPTS=-q $PYTHON -m pytest",
                             "$PYTHON -m pytest --version; export PYTHONPATH='lib'; $PYTHON wrapper.py"}) {
    DrivenPytest pytest = start_script(script);
    EXPECT_EQ(pytest.run_all().outcomes(), (Outcomes{{"test_fails", "failed"}}));
    EXPECT_TRUE(pytest.quit()) << pytest.output;
  }
}

TEST_F(PytestCommand, FailsIfItListsNothing) {
  write("test_a.py", "def test_a(): pass\n");
  for (const auto& [script, message] : std::map<std::string, std::string>{
           {"true", "never started pytest"},
           {"$PYTHON -m pytest --no-such-option", "exited with code 4 before pytest had listed"},
           {"$PYTHON -m pytest --fixtures", "exited with code 0 before pytest had listed"},
           {"$PYTHON -m pytest --collect-only", "--collect-only runs no tests"},
           {"$PYTHON -m pytest --setup-only", "--setup-only runs no tests"},
           {"$PYTHON -m pytest --setup-plan", "--setup-plan runs no tests"}}) {
    const DrivenPytest pytest = start_script(script);
    EXPECT_FALSE(pytest.list) << script;
    ASSERT_THAT(pytest.errors, testing::ElementsAre(testing::Field(&TestCase::message, HasSubstr(message))));
    EXPECT_FALSE(pytest.exited->is_expected);
  }
}

TEST_F(PytestCommand, FailsIfItStartsPytestTwice) {
  write("test_a.py", "def test_a(): pass\n");
  for (const char* script :
       {"$PYTHON -m pytest; $PYTHON -m pytest", "$PYTHON -m pytest & $PYTHON -m pytest; wait",
        "$PYTHON -c 'import pytest; pytest.main([]); pytest.main([])'"}) {
    DrivenPytest pytest = start_script(script);
    EXPECT_FALSE(pytest.quit());
    EXPECT_THAT(pytest.errors,
                testing::ElementsAre(testing::Field(&TestCase::message, HasSubstr("more than once"))));
  }
}

TEST_F(PytestCommand, ReportsErrorsInCollection) {
  write("test_a.py", "def test_a(): pass\n");
  write("test_b.py", "import not_installed\n");
  const DrivenPytest stops = start();
  EXPECT_FALSE(stops.list);
  ASSERT_EQ(stops.errors.size(), 1);
  EXPECT_EQ(stops.errors[0].id(), "test_b.py");
  EXPECT_THAT(stops.errors[0].text, HasSubstr("not_installed"));

  DrivenPytest goes_on = start("--continue-on-collection-errors");
  EXPECT_EQ(goes_on.errors.size(), 1);
  EXPECT_EQ(goes_on.run_all().outcomes(), (Outcomes{{"test_a", "passed"}}));
  EXPECT_TRUE(goes_on.quit());
}

TEST_F(PytestCommand, AnExitThatNoResultExplainsIsNotExpected) {
  write("test_a.py", R"py(import atexit
def test_passes(): pass
def test_fails(): assert False
def test_dies_later(): atexit.register(os.kill, os.getpid(), 9)
)py");
  EXPECT_FALSE(start().run({1, 2}).quit());
  EXPECT_FALSE(start_script("$PYTHON -m pytest; false").run({0}).quit());
  EXPECT_FALSE(start_script("$PYTHON -m pytest || exit 7").run({1}).quit());
  EXPECT_TRUE(start("-k nothing").quit());
  write("conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 1\n");
  EXPECT_FALSE(start().run({0}).quit());
}

TEST_F(PytestBatches, KeepFixturesForAsLongAsTheyCan) {
  write("conftest.py", R"py(
def logged(name):
    with open("log", "a") as log: log.write("+" + name)
    yield
    with open("log", "a") as log: log.write("-" + name)
    assert name != "c"
@pytest.fixture(scope="session", autouse=True)
def whole(): yield from logged("s")
@pytest.fixture(scope="module", autouse=True)
def file(request): yield from logged(request.module.__name__[-1])
)py");
  for (const char* name : {"test_a.py", "test_b.py", "test_c.py"})
    write(name, "def test_1(): pass\ndef test_2(): pass\n");
  write("test_d.py", "def test_1(): pass\n");
  DrivenPytest pytest = start();
  pytest.run({0}).run({1, 2}).run({6}).run({4});
  EXPECT_EQ(folder.read("log"), "+s+a-a+b-b+d-d+c");
  EXPECT_THAT(pytest.errors, testing::IsEmpty());
  EXPECT_EQ(pytest.run({0}).result("test_1").result, TestCase::Result::passed);
  EXPECT_EQ(pytest.errors.size(), 1);
  EXPECT_TRUE(pytest.run({4}).quit());
  EXPECT_EQ(pytest.errors.size(), 2);
  EXPECT_THAT(folder.read("log"), testing::EndsWith("+c-c+a-a+c-c-s"));
}

TEST_F(PytestBatches, AreGivenBackButNotInTheMiddleOfAGroup) {
  write("test_a.py", R"py(
@pytest.mark.xdist_group("g")
def test_1():
    while not os.path.exists("go"): time.sleep(0.005)
@pytest.mark.xdist_group("g")
def test_2(): pass
def test_3(): pass
def test_4(): pass
)py");
  DrivenPytest pytest = start();
  pytest.start({0, 1, 2, 3});
  pytest.process->give_back();
  folder.write("go", "");
  pytest.wait_until([&] { return !pytest.is_in_batch; });
  EXPECT_EQ(pytest.outcomes(), (Outcomes{{"test_1", "passed"}, {"test_2", "passed"}}));
  pytest.process->give_back();  // too late, and so without effect
  EXPECT_EQ(pytest.run({2, 3}).ended.size(), 4);
  EXPECT_TRUE(pytest.quit());
}

TEST_F(PytestBatches, MayBeLargerThanTheSocketsBuffer) {
  write("test_a.py", "def test_a(): pass\n");
  DrivenPytest pytest = start();
  pytest.start(std::vector<TestNumber>(1'000'000, 0));
  pytest.process->give_back();
  pytest.wait_until([&] { return !pytest.is_in_batch; });
  EXPECT_EQ(pytest.outcomes(), (Outcomes{{"test_a", "passed"}}));
  EXPECT_TRUE(pytest.quit());
}

TEST_F(PytestBatches, StopWhenPytestIsToldTo) {
  write("test_a.py", R"py(
def test_fails(): assert False
def test_exits(): pytest.exit("enough", returncode=0)
def test_later(): pass
)py");
  for (const auto& [options, first] : {std::pair{"-x", 0U}, {"--stepwise", 0U}, {"", 1U}}) {
    DrivenPytest pytest = start(options);
    ASSERT_EQ(pytest.run({first, 2}).ended.size(), 1);
    EXPECT_TRUE(pytest.ended.begin()->second.result.is_failure());
    EXPECT_TRUE(pytest.was_stopped);
    EXPECT_TRUE(pytest.exited->is_expected) << pytest.output;
  }
}

}  // namespace
}  // namespace gauntlet::runners
