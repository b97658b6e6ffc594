// Suites with `tests`, and cells with `gpu_memory`, on a real GPU and its MPS.

#include "gpu/gpu_project.hpp"
#include "support/listed_tests.hpp"

namespace gauntlet::test {
namespace {

using Results = std::map<std::string, std::string>;

class SharingAGpu : public OnGpu {
 protected:
  void SetUp() override {
    OnGpu::SetUp();
    if (IsSkipped()) return;
    if (shell("python3 -c 'import cupy, pytest'").code != 0) GTEST_SKIP() << "no CuPy or no pytest";
    write("test_busy.py", R"(
import cupy, pytest, time
@pytest.mark.parametrize('n', range(200))
def test_sum(n):
    for _ in range(20): assert cupy.ones(n).sum() == n; time.sleep(0.001))");
  }

  void add_planted_faults() const {
    std::filesystem::copy(source_folder() / "benchmarks/planted_faults.py", path() / "test_planted.py");
  }

  const std::string suite =
      "matrix: {devices: 1}\ntests: pytest\nrun: python3 -m pytest -q\nworkers: 4\ntimeout: 90\n";
};

TEST_F(SharingAGpu, FourPlantedFaultsFailFourTests) {
  add_planted_faults();
  EXPECT_THAT(run(suite + "test_timeout: 6s"), Exits(1));
  EXPECT_EQ(not_passed(cell("")), (Results{{"test_illegal_address", "failed illegal-address"},
                                           {"test_segmentation_fault", "failed crash"},
                                           {"test_hang", "failed timeout"},
                                           {"test_exit", "failed crash"}}));
  const Json problems = cell("")["problems"];
  for (const Json& problem : problems) EXPECT_TRUE(problem.contains("test")) << problem;
  if (has_program("nvidia-cuda-mps-control")) {
    EXPECT_EQ(cell("")["observed"]["mps"], "private");
  }
}

TEST_F(SharingAGpu, AHungKernelIsEndedWithoutHarmToItsNeighbours) {
  write("test_a.py", "from test_planted import test_hang");
  add_planted_faults();
  EXPECT_THAT(run(suite + "test_timeout: 3s\nenv: {PYTEST_ADDOPTS: --ignore test_planted.py}"), Exits(1));
  EXPECT_EQ(not_passed(cell("")), (Results{{"test_hang", "failed timeout"}}));
  EXPECT_FALSE(cell("")["observed"].contains("decided_alone"));
}

TEST_F(SharingAGpu, AStoppedRunLeavesNoServer) {
  add_planted_faults();
  EXPECT_THAT(run(suite + "env: {PYTEST_ADDOPTS: -k 'hang or sum'}", "--max-time 5s"), Exits(3));
  EXPECT_THAT(run(suite + "env: {PYTEST_ADDOPTS: -k sum}", "--test '*[1?]'"), Exits(0));
}

TEST_F(SharingAGpu, TestsThatFitOnlyAlonePassAlone) {
  write("test_busy.py", R"(
import cupy, pytest, time
@pytest.mark.parametrize('n', range(4))
def test_large(n):
    memory = cupy.cuda.Memory(int(0.6 * cupy.cuda.Device().mem_info[1]))
    time.sleep(1))");
  EXPECT_THAT(run(suite), Exits(0));
  EXPECT_TRUE(cell("")["observed"].contains("decided_alone"));
}

TEST_F(SharingAGpu, PlainCellsThatStateTheirMemoryRunAtOnce) {
  write("meet.py", R"(
import cupy, glob, os, time
cupy.zeros(1)
open('here' + os.environ['MATRIX_N'], 'w')
while len(glob.glob('here*')) < 3: time.sleep(0.01))");
  EXPECT_THAT(
      run("{matrix: {devices: 1, n: [1, 2, 3]}, gpu_memory: 1GiB, timeout: 30, run: python3 meet.py}"),
      Exits(0));
}

TEST_F(SharingAGpu, AGoogleTestThatFaultsWithoutSynchronisingFailsAlone) {
  if (shell("nvcc -arch=native " + (source_folder() / "benchmarks/small_gpu_tests.cu").string() +
            " -lgtest -lgtest_main -o tests")
          .code != 0)
    GTEST_SKIP() << "no nvcc or no GoogleTest";
  EXPECT_THAT(run("{matrix: {devices: 1}, tests: gtest, workers: 4, timeout: 60, env: {PLANTED_FAULT: 20}, "
                  "run: ./tests}"),
              Exits(1));
  EXPECT_EQ(not_passed(cell("")), (Results{{"Sizes/Fill.WritesEachElement/20", "failed illegal-address"}}));
}

}  // namespace
}  // namespace gauntlet::test
