#include "support/project.hpp"

namespace gauntlet::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

// Each secret here starts with "s3cr3t".
class SecretValues : public Project {
 protected:
  SecretValues() {
    environment.set("DEPLOY_TOKEN", "s3cr3t-inherited");
    environment.set("NCCL_PLUGIN_API_KEY", "s3cr3t-recorded");
    environment.set("CUDA_MIRROR", "https://me:s3cr3t-in-url@mirror.invalid/");
  }

  std::string leaks() const {
    return shell("grep -r s3cr3t . --exclude matrix.yaml; grep -r s3cr3t results").output;
  }
};

TEST_F(SecretValues, ReachTheCommandButNothingThatGauntletWritesOrPrints) {
  environment.set("NCCL_BUFFSIZE", "1024");
  environment.set("GITHUB_ACTIONS", "true");
  environment.set("GITHUB_STEP_SUMMARY", path() / "step.md");
  write("matrix.yaml", R"(
suites:
  loud:
    env: {HUB_PASSWORD: s3cr3t-own}
    setup: echo $DEPLOY_TOKEN
    cleanup: echo $HUB_PASSWORD
    results: [out.xml]
    run: |
      echo "length ${#HUB_PASSWORD}"; env
      echo "<testsuite><testcase name='a'><failure message='$CUDA_MIRROR'>$DEPLOY_TOKEN</failure></testcase></testsuite>" > out.xml
      printf ${DEPLOY_TOKEN:0:8}; sleep 0.1; echo ${DEPLOY_TOKEN:8}
      echo "RuntimeError: 403 for $CUDA_MIRROR"; exit 1
  quiet: {env: {OTHER_SECRET: s3cr3t-other}, run: "true"})");
  EXPECT_THAT(shell("gauntlet run matrix.yaml > printed 2>&1"), Exits(1));
  shell("rm out.xml; gauntlet plan matrix.yaml > plan; gauntlet expand matrix.yaml --format json > cells");
  EXPECT_THAT(leaks(), IsEmpty());
  EXPECT_THAT(log_of("loud"), testing::AllOf(HasSubstr("length 10"), HasSubstr("DEPLOY_TOKEN=***")));
  EXPECT_EQ(report()["run"]["environment"]["NCCL_BUFFSIZE"], "1024");
  EXPECT_EQ(report()["run"]["environment"]["CUDA_MIRROR"], "https://me:***@mirror.invalid/");
}

TEST_F(SecretValues, StayOutOfTheErrorForABadMatrix) {
  write("matrix.yaml", "{env: {HUB_TOKEN: s3cr3t-own}, rnu: 'true'}");
  EXPECT_THAT(shell("gauntlet run matrix.yaml > printed 2>&1; grep -c rnu printed; mkdir -p results"),
              Exits(0));
  EXPECT_THAT(read("printed"), HasSubstr("HUB_TOKEN"));
  EXPECT_THAT(leaks(), IsEmpty());
}

TEST_F(SecretValues, AreMaskedBeforeALongTextIsCut) {
  environment.set("DB_PASSWORD", "73519046");
  EXPECT_THAT(run(R"sh(run: |
  echo "<testsuite><testcase name='a'><failure message='$(printf %0988d 0) $DEPLOY_TOKEN $DB_PASSWORD'/></testcase></testsuite>" > out.xml
results: [out.xml])sh"),
              Exits(1));
  EXPECT_THAT(shell("grep -rlE 's3cr3t|73519046' results").output, IsEmpty());
}

TEST_F(SecretValues, ThatAreAWordInATestsNameDoNotDefeatARule) {
  environment.set("POSTGRES_PASSWORD", "postgres");
  write("a.txt",
        "<testsuite><testcase name='postgres_reads'><failure/></testcase><testcase "
        "name='x[s3cr3t-inherited]'/></testsuite>");
  EXPECT_THAT(run("run: cp a.txt $GAUNTLET_CELL_DIR/a.xml\nexpect: [{test: postgres_reads}]\nrequire: "
                  "{min_passed: 1}"),
              ExitsSaying(0, "1 xfailed"));
  EXPECT_THAT(read("results/report.json"), testing::Not(HasSubstr("s3cr3t")));
}

}  // namespace
}  // namespace gauntlet::test
