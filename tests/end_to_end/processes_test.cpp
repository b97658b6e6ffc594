// What becomes of a cell's processes. `shell` fails a test that leaves any behind.

#include "support/project.hpp"

namespace gauntlet::test {
namespace {

using Processes = Project;

TEST_F(Processes, ThatACommandLeavesRunningAreAskedToStop) {
  EXPECT_THAT(run("run: read < <(trap 'echo yes > asked; exit' TERM; sleep 100 & echo up; wait)"), Exits(0));
  EXPECT_EQ(read("asked"), "yes\n");
  EXPECT_THAT(log_of("matrix["), testing::HasSubstr("still running, and had to be ended"));
  EXPECT_EQ(cell("matrix[")["observed"]["left_running"], "2");
}

TEST_F(Processes, DoNotOutliveAKilledSupervisor) {
  EXPECT_THAT(run("run: read < <(setsid sh -c 'echo up; exec sleep 100'); kill -KILL $PPID; sleep 100"),
              ExitsSaying(1, "lost its supervisor"));
}

TEST_F(Processes, CleanupFinishesThoughGauntletIsKilled) {
  write("matrix.yaml", R"(
run: "true"
cleanup: touch cleaning; until [ -e killed ]; do sleep 0.05; done; seq 200000 && echo yes > cleaned)");
  shell(
      "gauntlet run matrix.yaml & until [ -e cleaning ]; do sleep 0.05; done; kill -KILL $!; wait; touch "
      "killed",
      60);
  EXPECT_EQ(read("cleaned"), "yes\n");
}

TEST_F(Processes, ProgressGoesNowhereWhenStandardOutputIsClosed) {
  write("matrix.yaml", "run: readlink /proc/$AGENT/fd/{0,1}");
  EXPECT_THAT(shell("AGENT=$$ exec gauntlet run matrix.yaml <&- >&-"), Exits(0));
  EXPECT_EQ(log_of("matrix["), "/dev/null\n/dev/null\n");
}

}  // namespace
}  // namespace gauntlet::test
