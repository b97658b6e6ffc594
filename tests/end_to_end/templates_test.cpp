// The files in ci/, run as far as they can be without their services.

#include <fmt/format.h>

#include "model/text.hpp"
#include "process/files.hpp"
#include "support/project.hpp"

namespace gauntlet::test {
namespace {

class SlurmTemplate : public Project {
 protected:
  SlurmTemplate() {
    write("matrix.yaml", "matrix: {n: [1, 2]}\nrun: echo $MATRIX_N >> ran");
    write_script("bin/srun", R"(while [[ $1 == --* ]]; do shift; done; exec "$@")");
    environment.set("PATH", (path() / "bin").string() + ":" + environment.get("PATH"));
  }

  // Gives the cells that the job ran.
  std::string job(const std::string& variables, const std::string& options = "") const {
    write("ran", "");
    EXPECT_THAT(shell(fmt::format("SLURM_CPUS_ON_NODE=1 {} bash {} matrix.yaml {}", variables,
                                  (source_folder() / "ci/slurm.sbatch").string(), options)),
                Exits(0));
    return shell("sort ran | xargs").output;
  }
};

TEST_F(SlurmTemplate, TestsAgainWhenItIsSubmittedAgain) {
  EXPECT_EQ(job("SLURM_JOB_ID=1"), "1 2\n");
  EXPECT_EQ(job("SLURM_JOB_ID=2"), "1 2\n");
  EXPECT_EQ(job("SLURM_JOB_ID=2 SLURM_RESTART_COUNT=0"), "1 2\n");
}

TEST_F(SlurmTemplate, ResumesOnlyItsOwnResultsWhenItIsRequeued) {
  EXPECT_EQ(job("SLURM_JOB_ID=1", "--out nightly"), "1 2\n");
  EXPECT_EQ(job("SLURM_JOB_ID=2 SLURM_RESTART_COUNT=1", "--out nightly"), "1 2\n");
  EXPECT_EQ(job("SLURM_JOB_ID=1 SLURM_RESTART_COUNT=1", "--out=nightly"), "\n");
  EXPECT_EQ(report("nightly/1")["summary"], Json({{"passed", 2}}));
}

class GithubTemplate : public Project {
 protected:
  GithubTemplate() {
    write("matrix.yaml", "matrix: {n: [1, 2]}\nrun: 'true'");
    write("ci/runners.json", hopper_inventory());
    environment.set("MATRIX", "matrix.yaml");
    environment.set("SHARDS", "2");
    environment.set("RESULTS", "attempt");
    environment.set("RUNNER_TEMP", path() / "runner");
    environment.set("GITHUB_STEP_SUMMARY", path() / "summary");
  }

  // Runs the script of the step with this name, as GitHub does.
  Result step(const std::string& name, const std::string& variables = "") const {
    const std::string workflow = process::read_if_present(source_folder() / "ci/github-actions.yml");
    const std::size_t run = workflow.find("run: |\n", workflow.find("- name: " + name));
    std::string script;
    for (const std::string_view line : split(std::string_view(workflow).substr(run + 7), '\n')) {
      if (!line.starts_with(std::string(10, ' '))) break;
      script.append(line).push_back('\n');
    }
    write("step", script);
    write("summary", "");
    return shell(variables + " bash -e step");
  }

  void run_and_hand_over(int shard) const {
    ASSERT_THAT(step("Run one shard", fmt::format("SHARD={}", shard)), Exits(0));
    ASSERT_THAT(shell("mkdir -p runner/attempt-table && mv runner/attempt/* runner/attempt-table"), Exits(0));
  }
};

TEST_F(GithubTemplate, HasAFileToUploadForAMatrixWithoutKernels) {
  ASSERT_THAT(step("Build the workers"), Exits(0));
  EXPECT_NE(shell("find cache/workers -type f").output, "");
}

TEST_F(GithubTemplate, PassesOnlyWithEveryShardOfThisRun) {
  ASSERT_THAT(shell("for out in results-2 runner/earlier-table/shard-2; do gauntlet run matrix.yaml --shard "
                    "2/2 --out $out; done"),
              Exits(0));
  EXPECT_THAT(step("Write the table", "TEST_RESULT=skipped"), ExitsSaying(1, "Shard 1 has no results"));
  run_and_hand_over(1);
  EXPECT_THAT(step("Write the table", "TEST_RESULT=success"), ExitsSaying(1, "Shard 2 has no results"));
  EXPECT_THAT(read("summary"), testing::HasSubstr("1 cancelled"));
  run_and_hand_over(2);
  EXPECT_THAT(step("Write the table", "TEST_RESULT=failure"), Exits(1));
  EXPECT_THAT(step("Write the table", "TEST_RESULT=success"), Exits(0));
  EXPECT_THAT(read("summary"), testing::HasSubstr("2 passed"));
}

}  // namespace
}  // namespace gauntlet::test
