// Command cells that share a GPU by their `gpu_memory`.

#include "support/stand_in_machine.hpp"

namespace gauntlet::test {
namespace {

using testing::HasSubstr;
using Statuses = std::map<std::string, std::string>;

class GpuMemory : public OnStandInMachine {
 protected:
  // Two cells on one GPU. Each runs the script once both have begun.
  Result run_pair(const std::string& script, const std::string& keys = "proof: none",
                  const std::string& options = "") {
    environment.set("CUDA_VISIBLE_DEVICES", "0");
    environment.set("PATH", (build_folder() / "tests").string() + ":" + environment.get("PATH"));
    write("test.sh",
          "await() { until [ -e $1 ]; do sleep 0.02; done; }\n"
          "await_result() { until grep -q '\"type\": *\"result\"' results/journal.jsonl; do sleep 0.02; "
          "done; }\n"
          "echo >> runs-$MATRIX_N; runs=$(wc -l < runs-$MATRIX_N); await runs-1; await runs-2\n" +
              script);
    return run(
        "matrix: {devices: 1, n: [1, 2]}\ngpu_memory: 1GiB\ntimeout: 60s\nrun: source test.sh\n" + keys,
        "--jobs 4 " + options);
  }
};

TEST_F(GpuMemory, AGpuStaysLockedUntilItsLastCellEnds) {
  write("other.yaml", "{matrix: {devices: 1}, proof: none, run: 'true'}");
  EXPECT_THAT(
      run_pair("[ $MATRIX_N = 1 ] || { await_result; sleep 1.5\n"
               "env -u GAUNTLET_LOCKED_GPUS CUDA_VISIBLE_DEVICES=0 gauntlet run other.yaml --out other "
               "--max-time 1s || true; }"),
      Exits(0));
  EXPECT_THAT(log_of("n=2"), HasSubstr("is held by another run"));
  EXPECT_EQ(cell("n=1")["observed"]["neighbours"], "possible");
}

TEST_F(GpuMemory, ANeighbourIsNotAnotherProgram) {
  environment.set("CUDA_VISIBLE_DEVICES", "0");
  const Result result = run(R"(
matrix: {devices: 1, n: [1, 2, 3]}
gpu_memory: 1GiB
proof: none
timeout: 20s
run: |
  touch began-$MATRIX_N; until [ -e began-2 ]; do sleep 0.02; done
  echo 80 > state/0.percent_used
  [ $MATRIX_N = 2 ] || until [ -e began-3 ]; do sleep 0.02; done)",
                            "--jobs 2");
  EXPECT_THAT(result, ExitsSaying(0, "3 passed"));
  EXPECT_THAT(result.output, testing::Not(HasSubstr("another program")));
}

TEST_F(GpuMemory, ANeighboursProcessIsNoProof) {
  EXPECT_THAT(
      run_pair(
          "if [ $MATRIX_N = 1 ]; then stand_in_program context 0 wait 500; touch done; else await done; fi",
          ""),
      Exits(3));
  EXPECT_EQ(statuses_by("n"), (Statuses{{"1", "passed"}, {"2", "unavailable"}}));
  EXPECT_FALSE(cell("n=2")["observed"].contains("gpu_memory_mib"));
}

TEST_F(GpuMemory, NorIsAProcessThatCouldBeAnybodys) {
  if (shell("unshare -Urpfm --mount-proc true").code != 0) GTEST_SKIP() << "no namespaces";
  // In a container, NVML lists a process by an id that means nothing there.
  write("matrix.yaml",
        "{matrix: {devices: 1}, gpu_memory: 1GiB,\n"
        " run: 'sleep 0.3; echo $$ 300 > state/0.processes; sleep 1'}");
  EXPECT_THAT(shell("unshare -Urpfm --mount-proc sh -c 'gauntlet run matrix.yaml; exit $?'"),
              ExitsSaying(3, "used none"));
}

TEST_F(GpuMemory, ACellThatRanOutOfMemoryIsJudgedAlone) {
  EXPECT_THAT(run_pair("[ $MATRIX_N$runs = 12 ] || { echo 'CUDA error: out of memory'; exit 1; }"), Exits(1));
  EXPECT_EQ(statuses_by("n"), (Statuses{{"1", "passed"}, {"2", "failed out-of-memory"}}));
  EXPECT_EQ(read("runs-2"), "\n\n");
  EXPECT_THAT(log_of("n=1"), HasSubstr("with the GPU to itself"));
  EXPECT_EQ(cell("n=1")["observed"]["neighbours"], "none");
}

TEST_F(GpuMemory, AMeasurementBesideANeighbourDoesNotCount) {
  const std::string measure = R"sh(echo '{"context": {}, "benchmarks": [{"name": "b", "run_type": "iteration",
    "iterations": 1, "real_time": '$runs', "cpu_time": 1, "time_unit": "s"}]}' > $GAUNTLET_CELL_DIR/b.json
)sh";
  EXPECT_THAT(run_pair(measure), Exits(0));
  EXPECT_EQ(read("runs-1"), "\n\n");
  EXPECT_FALSE(cell("n=1")["metrics"].empty());

  shell("rm -r runs-* results");
  EXPECT_THAT(run_pair("if [ $MATRIX_N = 2 ]; then sleep 50; fi\n" + measure, "proof: none", "--max-time 3s"),
              Exits(3));
  EXPECT_EQ(report()["summary"], Json({{"cancelled", 2}}));
}

TEST_F(GpuMemory, AHardwareEventFailsEveryCellThatWasOnTheGpu) {
  EXPECT_THAT(run_pair("if [ $MATRIX_N = 1 ]; then echo 74 >> state/0.xids; else await_result; fi"),
              Exits(1));
  EXPECT_EQ(cell("n=1")["reason"], "GPU 0 reported Xid 74");
  EXPECT_EQ(cell("n=2")["reason"], "GPU 0 reported Xid 74");
}

TEST_F(GpuMemory, ACellThatFitsNoGpuIsUnavailable) {
  EXPECT_THAT(run("{matrix: {devices: 1}, gpu_memory: 900GiB, run: 'true'}"),
              ExitsSaying(3, "its gpu_memory is 921600 MiB"));
}

}  // namespace
}  // namespace gauntlet::test
