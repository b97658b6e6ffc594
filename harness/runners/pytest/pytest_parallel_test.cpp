#include "runners/pytest/test_pytest.hpp"

namespace gauntlet::runners {
namespace {

using testing::HasSubstr;

// Several processes in one folder.
class PytestParallel : public PytestSuite {
 protected:
  void write_library() const {
    folder.write("lib.py", "def a():\n    return 1\ndef b():\n    return 2\n");
    write("test_a.py",
          "import lib\ndef test_a(): lib.a()\ndef test_b(): lib.b()\ndef test_fails(): assert False\n");
  }

  // From the data file, which is all that later commands have.
  std::string coverage_report() { return start_script("$PYTHON -m coverage report --include lib.py").output; }
};

TEST_F(PytestParallel, EachHasItsOwnNameAndFiles) {
  folder.write("pytest.ini",
               "[pytest]\naddopts = -p xdist -n 4 --basetemp tmp --junitxml all.xml\nlog_file = all.log\n");
  write("test_a.py", R"py(
def test_writes(tmp_path_factory, worker_id, testrun_uid):
    assert os.environ["PYTEST_XDIST_WORKER"] == worker_id
    (tmp_path_factory.getbasetemp() / "own").touch()
    with open(tmp_path_factory.getbasetemp().parent / testrun_uid, "a") as common: common.write(worker_id)
def test_reads(tmp_path_factory, testrun_uid):
    assert (tmp_path_factory.getbasetemp() / "own").exists()
    assert (tmp_path_factory.getbasetemp().parent / testrun_uid).read_text() == "gw0gw1"
@pytest.mark.parametrize("word", set("abcdefghijklmnop"))
def test_set(word): pass
)py");
  DrivenPytest first = start();
  first.run({0});
  DrivenPytest second = start("--junitxml $GAUNTLET_CELL_DIR/sub/mine.xml");
  EXPECT_TRUE(std::ranges::equal(first.tests(), second.tests(), {}, &ListedTest::name, &ListedTest::name));
  EXPECT_TRUE(second.run({0}).quit(false));
  EXPECT_EQ(first.run({1}).outcomes(), (Outcomes{{"test_writes", "passed"}, {"test_reads", "passed"}}));
  EXPECT_TRUE(first.quit());
  EXPECT_THAT(scratch.read("cell0/all.xml"), HasSubstr("test_reads"));
  EXPECT_THAT(scratch.read("cell1/sub/mine.xml"), HasSubstr("test_writes"));
  EXPECT_TRUE(std::filesystem::exists(scratch.path() / "cell1/all.log"));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "all.xml"));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "all.log"));
}

TEST_F(PytestParallel, EachFileIsRewrittenOnce) {
  // The first process stays in test_a.py until the second has turned to the files after it.
  write("conftest.py", R"py(from _pytest.assertion import rewrite
rewrite_asserts = rewrite.rewrite_asserts
def logged(tree, source, path, config):
    with open("log", "a") as log: log.write(path[-4])
    open(path[-4], "w")
    while path.endswith("a.py") and not os.path.exists("c"): time.sleep(0.005)
    rewrite_asserts(tree, source, path, config)
rewrite.rewrite_asserts = logged
)py");
  write("test_a.py", "def test_a(): assert len('ab') == 3\n");
  write("test_b.py", "def test_b(): assert (False, 'pytest warns of this')\n");
  write("test_c.py", "def test_c(): pass\n");
  environment.set("PYTHONDONTWRITEBYTECODE", "1");
  const auto first = start_pytest(setup_of("exec $PYTHON -m pytest test_a.py"));
  wait_for_file("a");
  DrivenPytest second = start();
  EXPECT_EQ(folder.read("log"), "abcb");
  EXPECT_THAT(second.run_all().result("test_a").message, HasSubstr("assert 2 == 3"));
  EXPECT_TRUE(second.quit());
  EXPECT_THAT(second.output, HasSubstr("assertion is always true"));

  write("test_c.py", "def test_c(): fail\n");
  EXPECT_TRUE(start().run({2}).result("test_c").is_failure());
}

TEST_F(PytestParallel, AllListTheSameLastFailures) {
  write("test_a.py", R"py(
def test_fixed(): assert os.path.exists("fix")
def test_broken(): assert False
def test_passes(): pass
)py");
  DrivenPytest first = start("--cache-clear");
  EXPECT_TRUE(first.run({0}).quit(false));
  EXPECT_TRUE(start("--cache-clear").run({1, 2}).quit());

  task = "second";
  folder.write("fix", "");
  EXPECT_TRUE(start("--lf").run({0}).quit(false));
  DrivenPytest late = start("--lf");
  EXPECT_EQ(late.tests().size(), 2);
  EXPECT_TRUE(late.run({1}).quit());

  task = "third";
  const DrivenPytest next = start("--lf");
  EXPECT_THAT(next.tests(), testing::ElementsAre(testing::Field(&ListedTest::name, "test_broken")));
}

TEST_F(PytestParallel, TheLastReportsTheCoverageOfAll) {
  write_library();
  const std::string options = "-p xdist -n 2 -p pytest_cov --cov lib --cov-fail-under 100";
  DrivenPytest first = start(options);
  EXPECT_TRUE(first.list->merges_at_exit);
  EXPECT_TRUE(start(options).run({1}).quit(false));
  EXPECT_TRUE(first.run({0}).quit(false));
  EXPECT_THAT(first.output, testing::Not(HasSubstr("TOTAL")));
  DrivenPytest last = start(options);
  EXPECT_TRUE(last.quit()) << last.output;
  EXPECT_THAT(last.output, HasSubstr("Total coverage: 100.00%"));
  EXPECT_THAT(coverage_report(), HasSubstr("100%"));

  task = "appends";
  EXPECT_TRUE(start(options + " --cov-append").run({0}).quit());
  task = "too little";
  EXPECT_FALSE(start(options).run({0, 2}).quit()) << "a failed test must not hide it";
}

TEST_F(PytestParallel, CoverageRunAddsUp) {
  write_library();
  DrivenPytest first = start_script("$PYTHON -m coverage run -m pytest");
  EXPECT_TRUE(first.list->merges_at_exit);
  EXPECT_TRUE(start_script("$PYTHON -m coverage run -m pytest").run({1}).quit(false));
  EXPECT_TRUE(first.run({0}).quit());
  EXPECT_THAT(coverage_report(), HasSubstr("100%"));
}

}  // namespace
}  // namespace gauntlet::runners
