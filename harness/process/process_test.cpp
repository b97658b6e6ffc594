#include <gmock/gmock.h>

#include <csignal>

#include "process/capped_log.hpp"
#include "process/run_process.hpp"
#include "support/scratch_folder.hpp"

namespace gauntlet::process {
namespace {

Captured bash(const std::string& script, const RunLimits& limits = {}) {
  return capture_process({"bash", "-c", script}, Environment::current(), limits);
}

bool exists(const std::string& process_id) {
  return kill(std::stoi(process_id), 0) == 0;
}

TEST(Process, GivesOutputAndHowItEnded) {
  const Captured exited = bash("echo out; echo err >&2; exit 3");
  EXPECT_EQ(exited.output, "out\nerr\n");
  EXPECT_EQ(exited.ending.text(), "exited with code 3");
  EXPECT_EQ(bash("kill -ABRT $$").ending.text(), "was killed by SIGABRT");
  EXPECT_THAT(capture_process({"no-such-program"}, {}).ending.text(),
              testing::HasSubstr("no-such-program: No such file"));
}

TEST(Process, StartsClean) {
  EXPECT_EQ(bash("cat; ls /proc/$$/fd | tr -d '\\n'; true").output, "012");
  EXPECT_EQ(capture_process({"grep", "SigBlk", "/proc/self/status"}, Environment::current()).output,
            "SigBlk:\t0000000000000000\n");
}

TEST(Process, TakesItsDescendantsWithIt) {
  const Captured left = bash("(setsid bash -c 'trap \"\" TERM; sleep 100 & echo $!' &) | head -1");
  EXPECT_TRUE(left.ending.succeeded());
  EXPECT_FALSE(exists(left.output));
}

TEST(Process, IsAskedToStopBeforeItIsKilled) {
  const Captured polite =
      bash("setsid bash -c 'trap \"echo bye; exit\" TERM; sleep 100 & wait' & wait", {.timeout_seconds = 1});
  EXPECT_EQ(polite.ending.kind, Ending::Kind::timed_out);
  EXPECT_EQ(polite.output, "bye\n");
  const Captured stubborn = bash("trap '' TERM; sleep 100", {.timeout_seconds = 1, .grace_seconds = 0.1});
  EXPECT_EQ(stubborn.ending.exit.signal, SIGKILL);
}

TEST(Process, ThatKillsItsSupervisorIsNoSuccess) {
  const Captured lost = bash("kill -KILL $PPID; sleep 100");
  EXPECT_THAT(lost.ending.text(), testing::HasSubstr("lost its supervisor"));
  EXPECT_TRUE(bash("true").ending.succeeded());
}

TEST(Process, RunsOnTheCpusThatItIsGiven) {
  const std::string all = bash("nproc").output;
  EXPECT_EQ(bash("nproc", {.cpus = {sched_getcpu()}}).output, "1\n");
  EXPECT_EQ(bash("nproc").output, all);
}

TEST(CappedLog, KeepsTheHeadAndTheTail) {
  const test::ScratchFolder folder;
  CappedLog log(folder.path() / "log", 4);
  log.write("abcdef");
  EXPECT_EQ(log.text(), "abcdef");
  for (const char* more : {"gh", "0123456789", "wxyz"}) log.write(more);
  log.finish();
  EXPECT_EQ(folder.read("log"), "abcd\n[gauntlet] 14 bytes of output left out\nwxyz");
}

}  // namespace
}  // namespace gauntlet::process
