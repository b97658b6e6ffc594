#include <fmt/format.h>

#include <csignal>
#include <random>
#include <sstream>

#include "model/text.hpp"
#include "support/project.hpp"

namespace gauntlet::test {
namespace {

class Faults : public Project {
 protected:
  Faults() {
    environment.set("GAUNTLET_HEARTBEAT_TIMEOUT", "1.5");
    write("inventory.yaml", hopper_inventory(3));
    write_script("rank",
                 "echo $$ > rank.$OMPI_COMM_WORLD_RANK; exec gauntlet run matrix.yaml --inventory "
                 "inventory.yaml \"$@\"");
  }

  // Runs the command in the background, and `then` beside it.
  Result beside(const std::string& command, const std::string& then) const {
    return shell(fmt::format(R"({} & job=$!
await() {{ for _ in {{1..1500}}; do eval "$1" 2> /dev/null && return; sleep 0.02; done; echo "never: $1"; exit 99; }}
{}
wait $job)",
                             command, then),
                 120);
  }

  Result with_frozen_rank(int rank, const std::string& moment) const {
    return shell(fmt::format("{}-np 3 bash -c '((OMPI_COMM_WORLD_RANK != {})) || export FREEZE_AT={} "
                             "LD_PRELOAD=$0; exec ./rank' {}",
                             mpirun, rank, moment,
                             shell_quote((build_folder() / "tests/libfreezing_mpi.so").string())),
                 60);
  }

  // How many results each cell has in the journal, other than `cancelled`.
  std::map<std::string, int> journal_results() const {
    std::map<std::string, int> results;
    std::istringstream lines(exists(path() / "results/journal.jsonl") ? read("results/journal.jsonl") : "");
    for (std::string line; std::getline(lines, line);) {
      const Json entry = Json::parse(line, nullptr, false);
      if (entry.is_object() && entry["type"] == "result" && entry["status"] != "cancelled")
        ++results[entry["id"]];
    }
    return results;
  }

  const std::string three_ranks = mpirun + "-np 3 ./rank";
  const std::string one_passes_then_two_wait =
      "matrix: {n: [1, 2, 3]}\nrun: echo $MATRIX_N >> ran; ((MATRIX_N == 1)) || test -e go || { setsid sleep "
      "100 & sleep 100; }";
};

TEST_F(Faults, ASignalCancelsTheRestAndResumeRunsOnlyThose) {
  write("matrix.yaml", one_passes_then_two_wait);
  for (const char* signal : {"INT", "TERM", "USR1"}) {
    EXPECT_THAT(beside("rm -rf ran go cache; gauntlet run matrix.yaml --jobs 1",
                       fmt::format("await 'grep -q 2 ran'; kill -{} $job", signal)),
                ExitsSaying(3, "1 passed, 2 cancelled"));
    EXPECT_EQ(report()["run"]["stopped_by"], std::string("SIG") + signal);
  }
  EXPECT_THAT(shell("touch go; gauntlet run matrix.yaml --resume --jobs 1"), ExitsSaying(0, "3 passed"));
  EXPECT_EQ(read("ran"), "1\n2\n2\n3\n");
}

TEST_F(Faults, AfterSigkillAndATornLineTheJournalStillGivesReports) {
  write("matrix.yaml", one_passes_then_two_wait);
  EXPECT_THAT(beside("gauntlet run matrix.yaml --jobs 1",
                     "await 'grep -q 2 ran && grep -q passed results/journal.jsonl'; kill -KILL $job"),
              Exits(128 + SIGKILL));
  ASSERT_THAT(shell(R"(printf '{"type":"result","id":"matrix[n=2]","status":"pas' >> results/journal.jsonl)"),
              Exits(0));
  EXPECT_EQ(json_of("gauntlet report results --format json")["summary"],
            Json({{"passed", 1}, {"cancelled", 2}}));
  EXPECT_THAT(run(one_passes_then_two_wait + "; true", "--resume"),
              ExitsSaying(2, "the suite 'matrix' has changed"));
  write("go", "");
  EXPECT_THAT(run("# only a comment\n" + one_passes_then_two_wait, "--resume"), ExitsSaying(0, "3 passed"));
}

TEST_F(Faults, AFrozenAgentsCellMovesAndItsLateResultIsDropped) {
  write("matrix.yaml", R"sh(matrix: {devices: 8, n: [1, 2, 3]}
run: |
  echo $GAUNTLET_NODE $MATRIX_N >> ran
  if [ $GAUNTLET_NODE = node-1 ]; then kill -STOP $(cat rank.1); exit 1; fi
  if (($(wc -l < ran) == 4)); then kill -CONT $(cat rank.1); sleep 0.5; fi)sh");
  EXPECT_THAT(beside(three_ranks, ""), ExitsSaying(0, "node-1 has stopped answering"));
  EXPECT_EQ(report()["summary"], Json({{"passed", 3}}));
  EXPECT_THAT(journal_results(), testing::Each(testing::Pair(testing::_, 1)));
}

TEST_F(Faults, AFreezeWhileMpiStartsEndsTheJob) {
  write("matrix.yaml", "run: 'true'");
  EXPECT_THAT(with_frozen_rank(1, "start"), ExitsSaying(1, "MPI did not start within"));
}

TEST_F(Faults, AFreezeAfterTheReportsKeepsTheExitCode) {
  write("matrix.yaml", "run: 'true'");
  EXPECT_THAT(with_frozen_rank(1, "shutdown"), ExitsSaying(0, "1 passed"));
  EXPECT_THAT(with_frozen_rank(2, "exit"), ExitsSaying(0, "1 passed"));
  write("matrix.yaml", "matrix: {gpu: nonesuch}\nrun: 'true'");
  EXPECT_THAT(with_frozen_rank(0, "shutdown"), ExitsSaying(3, "1 unavailable"));
}

TEST_F(Faults, TwoRunsCannotWriteOneFolder) {
  write("matrix.yaml", "run: touch started; until test -e go; do sleep 0.02; done");
  EXPECT_THAT(beside("gauntlet run matrix.yaml",
                     "await 'test -e started'; gauntlet run matrix.yaml; echo second: $?; touch go"),
              ExitsSaying(0, "second: 2"));
}

TEST_F(Faults, AFullDiskIsNeverGreen) {
  const std::string isolate = getuid() == 0 ? "unshare --mount " : "unshare --mount --user --map-root-user ";
  if (shell(isolate + "true").code != 0) GTEST_SKIP() << "may not mount";
  write("matrix.yaml", "run: head -c 1M /dev/zero > $GAUNTLET_CELL_DIR/big 2> /dev/null || true");
  EXPECT_THAT(shell("mkdir small; " + isolate +
                    "sh -c 'mount -t tmpfs -o size=64k none small && gauntlet run matrix.yaml --out small'"),
              ExitsSaying(1, "No space left on device"));
}

// GAUNTLET_FAULT_RUNS=200 makes this the long version.
TEST_F(Faults, NoResultIsLostOrDoubledWhateverHappensWhen) {
  const std::vector<std::string> faults{"kill -KILL $(cat rank.0)", "kill -KILL $(cat rank.2)",
                                        "kill -KILL $job",          "kill -INT $job",
                                        "kill -TERM $job",          "kill -USR1 $job",
                                        "kill -TERM $(cat rank.1)", "kill -STOP $(cat rank.1)"};
  write("matrix.yaml",
        R"(matrix: {devices: [4, 8, 16], n: [1, 2, 3, 4, 5, 6, 7, 8], include: [{devices: 16, nodes: 2}]}
run: echo "$GAUNTLET_CELL_ID" >> ran; setsid sleep 100 & sleep 0.04)");
  // If a rank dies inside MPI_Init, mpirun 4.1 can deadlock in its own clean-up, whatever the program. So
  // once every rank has ended by itself, an mpirun that never got as far as a journal is ended here.
  const std::string until_the_ranks_are_gone = R"(
await '! ps -o stat= -p $(cat rank.* | paste -sd,) | grep -qv Z'
for _ in {1..250}; do kill -0 $job 2> /dev/null || break; sleep 0.02; done
test -e results/journal.jsonl || kill -KILL $job 2> /dev/null)";
  std::mt19937 random(1);
  const std::string asked = environment.get("GAUNTLET_FAULT_RUNS");
  for (std::size_t round = 0; round < (asked.empty() ? faults.size() : std::stoul(asked)); ++round) {
    const std::string fault =
        fmt::format("await 'test -s rank.0 -a -s rank.1 -a -s rank.2'; sleep {}; {} 2> /dev/null",
                    static_cast<double>(random() % 1200) / 1000, faults[round % faults.size()]);
    SCOPED_TRACE(fault);
    ASSERT_THAT(shell("rm -rf results rank.* ran"), Exits(0));
    const Result hit = beside(three_ranks, fault + until_the_ranks_are_gone);
    ASSERT_THAT(hit.output, testing::Not(testing::HasSubstr("never:")));
    const auto finished = journal_results();
    write("ran", "");
    ASSERT_THAT(shell("./rank --resume"), ExitsSaying(0, "24 passed")) << hit.output;
    ASSERT_THAT(journal_results(),
                testing::AllOf(testing::SizeIs(24), testing::Each(testing::Pair(testing::_, 1))));
    for (const auto& [id, results] : finished)
      ASSERT_EQ(read("ran").find(id), std::string::npos) << id << " ran again";
  }
}

TEST_F(Faults, ASignalStillBringsOtherNodesLogsAndNoLatePass) {
  write("matrix.yaml", R"(
each: node
run: trap 'exit 0' TERM; echo "on $GAUNTLET_NODE"; touch up.$GAUNTLET_NODE; sleep 100 & wait
cleanup: sleep 1; echo cleaned)");
  EXPECT_THAT(beside(mpirun + "-np 3 ./rank", "await 'test $(ls up.* | wc -l) = 3'; kill -USR1 $job").output,
              testing::HasSubstr("3 cancelled"));
  for (const std::string node : {"node-0", "node-1", "node-2"})
    EXPECT_THAT(log_of(node),
                testing::AllOf(testing::HasSubstr("on " + node), testing::HasSubstr("cleaned")));
}

TEST_F(Faults, AKillDuringALaterAttemptDoesNotLoseAFailure) {
  write("matrix.yaml", "run: if mkdir first; then exit 1; fi; if mkdir second; then sleep 100; fi");
  beside("gauntlet run matrix.yaml --repeat 3",
         "await 'test -d second && grep -q failed results/journal.jsonl'; kill -KILL $job");
  EXPECT_THAT(shell("gauntlet run matrix.yaml --repeat 3 --resume"), ExitsSaying(1, "1 failed"));
}

}  // namespace
}  // namespace gauntlet::test
