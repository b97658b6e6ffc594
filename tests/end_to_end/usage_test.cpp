#include <set>

#include "support/project.hpp"

namespace gauntlet::test {
namespace {

using testing::HasSubstr;
using Usage = Project;

TEST_F(Usage, ABadMatrixExits2WithItsPlaceAndRunsNothing) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"run: touch ran\ntimeuot: 1s", "matrix.yaml:2:1: "},
      {"run: touch ran\nmatrix:\n  devices: 2\n  transport: [p2p, sokcet]", "did you mean 'socket'"},
      {"run: touch ran\nmatrix:\n\tn: 1", "matrix.yaml:3:"},
      {"run: touch ran\nexpect: [{when: m=1}]", "no axis of this suite"},
      {"run: touch ran\nexpect: [{cause: illegal-adress}]", "did you mean 'illegal-address'"},
      {"run: touch ran\nmatrix: {m: fast}\nrequire: [{when: m=fsat, metric: a, max: 1}]",
       "m=fsat, which no cell"},
      {"run: touch ran\nmatrix: {m: fast}\nexpect: [{when: m!=fsat}]", "m=fsat, which no cell"},
      {"run: touch ran\nmatrix:\n  m: ${{ fromJSON(inputs.m) }}", "list its values here"},
      {"run: touch ran\ncauses: [{pattern: '(', cause: crash}]", "no regular expression"},
      {"matrix: {n: 1}\nrun: touch ran\nsetup: {run: [echo, '${{ matrix.n }}']}",
       "add that to the set-up's 'per'"},
      {"matrix: {flags: -O3}\nrun: touch ran\nsetup: make $MATRIX_FLAGS", "add that to the set-up's 'per'"},
      {"matrix: {o: 3}\nenv: {CFLAGS: '-O${{ matrix.o }}'}\nrun: touch ran\nsetup: cc ${CFLAGS}",
       "reads $CFLAGS, which depends on the axis 'o'"},
      {"matrix: {python-version: 3.12}\nrun: touch ran $MATRIX_PYTHON", "there are MATRIX_PYTHON_VERSION"},
      {"run: touch ran\nmatrix:\n  n: 1\n  timeout: 1s", "belongs beside 'matrix'"},
      {"run: touch ran\nmatrix: [{n: 1, retries: 2}]", "belongs beside 'matrix'"},
      {"run: touch ran\nmatrix:\n\u00a0\u00a0n: 1", "no-break space"},
      {"matrix: {kernel: compile}\ncleanup: touch ran", "does nothing for built-in kernels"}};
  for (const auto& [matrix, words] : cases) EXPECT_THAT(run(matrix), ExitsSaying(2, words));
  EXPECT_FALSE(exists(path() / "ran"));
  EXPECT_FALSE(exists(path() / "results"));
}

TEST_F(Usage, BadOptionsExit2AndRunNothing) {
  for (const char* options : {"--only m=1",
                              "--only n=3",
                              "--only n=1 --only n=3",
                              "--only 'n=1|3'",
                              "--only ''",
                              "--jobs 0",
                              "--shard 3/2",
                              "--max-time soon",
                              "--label x",
                              "--allow-unavailable=m=1",
                              "--inventory missing",
                              "--baseline missing",
                              "--baseline ''",
                              "--require-inventory ''",
                              "--shard ''",
                              "--out ''",
                              "--repeat 0x2",
                              "--allow-unavailable=",
                              "--out= --fail-fast",
                              "--bogus",
                              "--out /proc/nowhere"}) {
    EXPECT_THAT(run("matrix: {n: [1, 2]}\nrun: touch ran", options), Exits(2)) << options;
  }
  EXPECT_THAT(shell("gauntlet rnu"), ExitsSaying(2, "did you mean 'run'"));
  EXPECT_FALSE(exists(path() / "ran"));
}

TEST_F(Usage, UnavailableCellsCountUnlessAllowed) {
  const std::string matrix = "matrix: [{devices: 0}, {gpu: [nonesuch, other]}]\nrun: 'true'";
  EXPECT_THAT(run(matrix), ExitsSaying(3, "gpu=nonesuch|other"));
  EXPECT_THAT(run(matrix, "--allow-unavailable=gpu=nonesuch"), Exits(3));
  EXPECT_THAT(run(matrix, "'--allow-unavailable=gpu=nonesuch|other'"), Exits(0));
  EXPECT_THAT(shell("gauntlet run --allow-unavailable matrix.yaml"), Exits(0));
  EXPECT_THAT(run(matrix, "--allow-unavailable --only gpu=other"), ExitsSaying(3, "NOTHING WAS TESTED"));
}

TEST_F(Usage, AConditionTakesAnySpellingOfAKernel) {
  write("matrix.yaml", "matrix: {kernel: [all-reduce, AllGather, reduce]}");
  EXPECT_EQ(json_of("gauntlet expand matrix.yaml --format json --only 'kernel=all_reduce|all_gather'").size(),
            2);
}

TEST_F(Usage, EachFeatureIsPlannedByItself) {
  write("matrix.yaml", "matrix: {kernel: features, arch: sm_80, feature: [tma, atomics]}");
  write("inventory.yaml", "nodes: [{name: n, driver: 580.65, toolkits: 13.0, gpus: {arch: sm_80}}]");
  const Json plan = json_of("gauntlet plan matrix.yaml --inventory inventory.yaml --format json");
  EXPECT_EQ(plan[0]["status"], "unsupported");
  EXPECT_EQ(plan[1]["status"], "runnable");
}

TEST_F(Usage, EarlierResultsAreMovedAside) {
  ASSERT_THAT(run("run: echo first; false"), Exits(1));
  write("results/mine.txt", "mine");
  ASSERT_THAT(run("run: echo second"), Exits(0));
  EXPECT_EQ(report("results/earlier/1")["exit_code"], 1);
  EXPECT_THAT(shell("cat results/earlier/1/cells/*/output.log").output, HasSubstr("first"));
  EXPECT_EQ(read("results/mine.txt"), "mine");
}

TEST_F(Usage, ShardsPartitionACoverAndAreMissedWhenAbsent) {
  write("matrix.yaml",
        "matrix: {a: [1, 2, 3], b: [1, 2, 3], c: [1, 2, 3], d: [1, 2, 3]}\ncover: 2\nrun: 'true'");
  std::multiset<std::string> ids;
  for (const std::string shard : {"1", "2"}) {
    ASSERT_THAT(shell("gauntlet run matrix.yaml --shard " + shard + "/2 --out " + shard), Exits(0));
    for (const Json& one : report(shard)["cells"].get<std::vector<Json>>())
      ids.insert(one["id"].get<std::string>());
  }
  std::multiset<std::string> expanded;
  for (const Json& one : json_of("gauntlet expand matrix.yaml --format json"))
    expanded.insert(one["id"].get<std::string>());
  EXPECT_EQ(ids, expanded);
  EXPECT_EQ(json_of("gauntlet expand matrix.yaml --format github")["include"].size(), 9);
  EXPECT_EQ(json_of("gauntlet report 1 2 --format json")["summary"], Json({{"passed", 9}}));
  EXPECT_EQ(json_of("gauntlet report 1 --format json")["summary"], Json({{"passed", 5}, {"cancelled", 4}}));
}

TEST_F(Usage, InitWritesAMatrixThatPlansAndReplacesNothing) {
  EXPECT_THAT(shell("gauntlet init && gauntlet run gauntlet.yaml --only suite=example"), Exits(0));
  EXPECT_THAT(shell("gauntlet init"), ExitsSaying(2, "exists already"));
}

TEST_F(Usage, UnderGitHubActionsARunWritesAnnotationsAndTheStepSummary) {
  environment.set("GITHUB_ACTIONS", "true");
  environment.set("GITHUB_STEP_SUMMARY", write("step.md", "earlier\n"));
  EXPECT_THAT(run("run: 'false'"), ExitsSaying(1, "\n::error "));
  EXPECT_EQ(read("step.md"), "earlier\n" + read("results/summary.md"));
}

TEST_F(Usage, ATerminalGetsOneStatusLineWithTheTimeLeft) {
  write("matrix.yaml", "matrix: {n: [1, 2, 3]}\nrun: sleep 0.3");
  const std::string on_terminal = "env -u CI TERM=xterm script -qec ";
  const Result watched = shell(on_terminal + "'gauntlet run matrix.yaml --jobs 1' /dev/null");
  EXPECT_THAT(watched.output, testing::ContainsRegex("\r\\[1/3\\] 1 running, [^\r]* left"));
  EXPECT_THAT(shell("env -u CI TERM=xterm " + mpirun + "-np 1 gauntlet run matrix.yaml").output,
              testing::Not(HasSubstr("\x1b")));
}

TEST_F(Usage, ALeadingZeroIsNotOctal) {
  ASSERT_THAT(run("run: 'true'", "--repeat 010"), Exits(0));
  EXPECT_EQ(cell("matrix")["attempts"].size(), 10);
}

TEST_F(Usage, ALogGivesItsCauseHoweverItWasSaved) {
  write("log", "CUDA error: an illegal memory access was encountered\r\ndone\r\n");
  const Json clean = json_of("gauntlet diagnose log --format json");
  ASSERT_EQ(clean["cause"], "illegal-address");
  for (const std::string encoding : {"utf-16", "utf-16be", "utf-32"})
    EXPECT_EQ(json_of("iconv -t " + encoding + " log | gauntlet diagnose - --format json"), clean)
        << encoding;
  EXPECT_THAT(shell("gzip log && gauntlet diagnose log.gz"), ExitsSaying(2, "is compressed"));
  EXPECT_THAT(shell("gauntlet diagnose ."), ExitsSaying(2, "Is a directory"));
}

TEST_F(Usage, ARequirementWithARangeMustReachEveryValue) {
  const std::string rest = "\nrun: 'true'\nrequire: {when: devices>=4, min_passed: 1}";
  EXPECT_THAT(rehearse("matrix: {devices: [2, all]}" + rest), ExitsSaying(2, "devices=all is neither"));
  EXPECT_THAT(rehearse("matrix: {devices: [2, 8]}" + rest), ExitsSaying(1, "1 passed, 1 failed"));
}

}  // namespace
}  // namespace gauntlet::test
