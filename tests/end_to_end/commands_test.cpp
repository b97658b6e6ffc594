#include "support/project.hpp"

namespace gauntlet::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::UnorderedElementsAre;

using Commands = Project;

TEST_F(Commands, EachEndGetsItsStatusAndCause) {
  EXPECT_THAT(run(R"(
matrix:
  end: [pass, fail, pipe, crash, cuda, hang]
timeout: 1s
run: |
  case $MATRIX_END in
    fail) exit 7;;
    pipe) false | cat;;
    crash) kill -SEGV $$;;
    cuda) echo 'RuntimeError: CUDA error: no kernel image is available for execution on the device'; exit 1;;
    hang) sleep 100;;
  esac)"),
              ExitsSaying(1, "FAILED: 1 passed, 5 failed"));
  EXPECT_THAT(statuses_by("end"),
              UnorderedElementsAre(Pair("pass", "passed"), Pair("fail", "failed test-failure"),
                                   Pair("pipe", "failed test-failure"), Pair("crash", "failed crash"),
                                   Pair("cuda", "failed no-kernel-image"), Pair("hang", "failed timeout")));
  EXPECT_THAT(cell("end=fail")["reason"], HasSubstr("exited with code 7"));
  EXPECT_EQ(report()["exit_code"], 1);
}

TEST_F(Commands, ExitingCleanlyOnSigtermIsStillATimeout) {
  EXPECT_THAT(run("timeout: 0.3s\nrun: trap 'exit 0' TERM; sleep 100 & wait"), Exits(1));
  EXPECT_EQ(cell("matrix[")["cause"], "timeout");
}

TEST_F(Commands, AProgramThatCannotStartIsAnError) {
  EXPECT_THAT(run("run: [./missing]"), ExitsSaying(1, "No such file"));
  EXPECT_EQ(cell("matrix[")["status"], "error");
}

TEST_F(Commands, GetTheirAxesFoldersAndPlaceholders) {
  ASSERT_THAT(run(R"yaml(
matrix:
  python-version: [3.10]
  tool: [{name: gcc, flag: off}]
env: {NEEDS: "py${{ matrix.python-version }}-${{ matrix.tool.name }}"}
run: |
  test -z "$(ls -A "$GAUNTLET_CELL_DIR")"
  echo "$MATRIX_PYTHON_VERSION $MATRIX_TOOL_FLAG $NEEDS $PWD"
  echo kept > "$GAUNTLET_CELL_DIR/note.txt"
)yaml"),
              Exits(0));
  EXPECT_EQ(log_of("matrix["), "3.10 off py3.10-gcc " + path().string() + "\n");
  EXPECT_EQ(shell("cat results/cells/*/files/note.txt").output, "kept\n");
}

TEST_F(Commands, AxisValuesStayTextAndStayInTheResultsFolder) {
  const std::vector<std::string> values{"$(touch hacked)",
                                        "a b",
                                        "it's \"x\"",
                                        "../../up",
                                        "..",
                                        "/abs/x",
                                        "größe 日本",
                                        "a,b=c]",
                                        "`touch hacked`",
                                        "${{ cell.dir }}",
                                        std::string(300, 'x')};
  const std::string matrix = "matrix: {v: " + Json(values).dump() + R"(}
run: [sh, -c, 'printf "%s|%s" "$1" "$MATRIX_V"', sh, "${{ matrix.v }}"])";
  ASSERT_THAT(run(matrix), Exits(0));
  const Json cells = report()["cells"];
  ASSERT_EQ(cells.size(), values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    EXPECT_EQ(read("results/" + cells[at]["log"].get<std::string>()), values[at] + "|" + values[at]);
    EXPECT_THAT(cells[at]["log"], testing::MatchesRegex("cells/[-A-Za-z0-9_.]+/output.log"));
    ASSERT_THAT(shell(cells[at]["reproduce"].get<std::string>() + " --out again"), Exits(0));
    EXPECT_EQ(report("again")["cells"].size(), 1);
    EXPECT_EQ(report("again")["cells"][0]["id"], cells[at]["id"]);
  }
  EXPECT_FALSE(exists(path() / "hacked"));
}

TEST_F(Commands, LeaveNoProcessBehind) {
  EXPECT_THAT(run(R"(
matrix: {end: [exit, hang]}
timeout: 0.5s
run: |
  setsid bash -c 'sleep 100 & sleep 100 &' > /dev/null
  if [ $MATRIX_END = hang ]; then sleep 100; fi)"),
              ExitsSaying(1, "1 passed, 1 failed"));
}

TEST_F(Commands, JobsCapsCellsAtOnce) {
  const std::string matrix =
      "matrix: {n: [1, 2, 3, 4, 5, 6]}\nrun: touch on.$MATRIX_N; sleep 0.2; echo on.* | wc -w >> counts; rm "
      "on.$MATRIX_N";
  ASSERT_THAT(run(matrix, "--jobs 3"), Exits(0));
  EXPECT_EQ(shell("sort -n counts | tail -1").output, "3\n");
}

TEST_F(Commands, HoldTheirGpusExclusively) {
  ASSERT_THAT(rehearse(R"sh(
suites:
  gpu:
    matrix: {devices: [1, 2, 4, 8], n: [1, 2, 3]}
    run: |
      gpus=${CUDA_VISIBLE_DEVICES//,/ }
      test "$(wc -w <<< "$gpus") $CUDA_DEVICE_ORDER" = "$MATRIX_DEVICES PCI_BUS_ID"
      for gpu in $gpus; do mkdir held.$GAUNTLET_NODE.$gpu; done
      sleep 0.05
      for gpu in $gpus; do rmdir held.$GAUNTLET_NODE.$gpu; done
  unaware:
    matrix: {n: [1, 2, 3]}
    run: 'sleep 0.02; test -z "$(compgen -G "held.$GAUNTLET_NODE.*")" && test "${CUDA_VISIBLE_DEVICES-unset}" = unset'
  hidden:
    matrix: {devices: 0}
    run: test "${CUDA_VISIBLE_DEVICES-unset}" = "")sh",
                       "", 2),
              ExitsSaying(0, "16 passed"));
  EXPECT_EQ(report()["run"]["inventory"]["declared"], true);
  EXPECT_EQ(cell("devices=8,n=1")["declared"]["arch"], "sm_90");
  EXPECT_THAT(cell("devices=8,n=1")["observed"], IsEmpty());
}

TEST_F(Commands, ThatNameAnNcclChoiceNeedProof) {
  write_script("job", R"sh(log=${NCCL_DEBUG_FILE//%[hp]/1}
say() { echo "host:1:1 [0] NCCL INFO $1" >> "$log"; }
[ "$MATRIX_DOES" = nothing ] && exit
say 'NCCL version 2.28.9+cuda13.0'
say 'Broadcast: 8 Bytes -> Algo RING proto LL'
[ "$MATRIX_DOES" = only_broadcast ] || say "AllReduce: 8 Bytes -> Algo $([ "$MATRIX_DOES" = ring ] && echo RING || echo TREE) proto LL"
say "Channel 00/0 : 0[0] -> 1[1] via $([ "$MATRIX_DOES" = shm ] && echo SHM/direct || echo NET/Socket/0)")sh");
  EXPECT_THAT(
      rehearse("matrix: {does: [right, nothing, ring, shm, only_broadcast], devices: 2, transport: socket, "
               "algorithm: tree}\nrun: [./job]"),
      Exits(1));
  EXPECT_THAT(statuses_by("does"),
              UnorderedElementsAre(Pair("right", "passed"), Pair("nothing", "failed nccl-transport"),
                                   Pair("ring", "failed test-failure"), Pair("shm", "failed nccl-transport"),
                                   Pair("only_broadcast", "failed test-failure")));
  EXPECT_EQ(cell("does=right")["observed"]["algorithm"], "tree");
  EXPECT_EQ(cell("does=right")["settings"]["NCCL_NET"], "Socket");
}

TEST_F(Commands, AFloodOfOutputKeepsItsHeadAndTail) {
  EXPECT_THAT(run(R"(
matrix: {kind: [line, binary]}
run: |
  echo first
  if [ $MATRIX_KIND = line ]; then head -c 1G /dev/zero | tr '\0' x; else head -c 20M /dev/urandom; fi
  printf 'last \e[31m\1\377]]>'
  exit 1)",
                  "> out & sleep 0.1; while grep VmHWM /proc/$!/status >> peaks; do sleep 0.05; done 2> "
                  "/dev/null; wait $!"),
              Exits(1));
  for (const char* kind : {"kind=line", "kind=binary"}) {
    const std::string log = log_of(kind);
    EXPECT_LT(log.size(), 9 << 20);
    EXPECT_TRUE(log.starts_with("first\n"));
    EXPECT_TRUE(log.find("bytes of output left out") < log.rfind("last \x1b[31m"));
  }
  EXPECT_LT(std::stoi(shell("tail -1 peaks | tr -dc 0-9").output), 100 * 1024);
  EXPECT_THAT(shell("xmllint --noout results/junit.xml"), Exits(0));
}

TEST_F(Commands, ALongNcclLogIsReadInFullButDoesNotFillTheDisk) {
  if (shell("head -c 1M /dev/zero > holes && fallocate --punch-hole --length 1M holes").code != 0)
    GTEST_SKIP() << "the file system has no holes";
  const Result result = rehearse(R"sh(matrix: {devices: 2, algorithm: ring}
timeout: 60s
run: |
  log=${NCCL_DEBUG_FILE//%/}
  calls() { seq -f "h:1:1 [0] NCCL INFO AllReduce: %.0f Bytes -> Algo $1 proto LL" "$2"; }
  until_freed() { until (($(du -k "$log" | cut -f1) < 5000)); do sleep 0.05; done; }
  calls RING 100000 > "$log" && until_freed
  { calls TREE 1; calls RING 200000; } > "$log" && until_freed  # a new process with the same number)sh");
  EXPECT_THAT(result, ExitsSaying(1, "used the algorithm ring and tree"));
}

}  // namespace
}  // namespace gauntlet::test
