#include "node/cache_entry.hpp"

#include <gmock/gmock.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "support/scratch_folder.hpp"

namespace {
std::atomic<int> flock_error = 0;
}

// Stands in for a file system without locks, while `flock_error` is set.
extern "C" int flock(int descriptor, int operation) noexcept {
  if (flock_error == 0) return static_cast<int>(syscall(SYS_flock, descriptor, operation));
  errno = flock_error;
  return -1;
}

namespace gauntlet::node {
namespace {

class WithoutFlock : public testing::Test, public test::ScratchFolder {
 protected:
  WithoutFlock() { flock_error = ENOLCK; }
  ~WithoutFlock() override { flock_error = 0; }

  // Gives the most that held the entry at once.
  int contend(double lease_seconds) {
    std::atomic<int> holders = 0;
    std::atomic<int> most = 1;
    std::vector<std::jthread> threads(6);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        const EntryLock lock(entry, 100, stop, lease_seconds);
        if (const int now = ++holders; now > 1) most = now;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        --holders;
      });
    }
    threads.clear();
    return most;
  }

  const std::filesystem::path entry = path() / "entry";
  const process::StopFlag stop;
};

TEST_F(WithoutFlock, AnEntryHasOneHolderAtATime) {
  for (const int error : {ENOLCK, ENOSYS, EOPNOTSUPP, 0}) {
    flock_error = error;
    EXPECT_EQ(contend(100), 1) << error;
    EXPECT_FALSE(std::filesystem::exists(path() / "entry.claim"));
  }
}

TEST_F(WithoutFlock, ALiveHolderKeepsItBeyondTheLeaseEvenAgainstANodeWithFlock) {
  const EntryLock lock(entry, 100, stop, 2);
  flock_error = 0;
  EXPECT_THROW(EntryLock(entry, 3, stop, 2), std::runtime_error);
  EXPECT_NO_THROW(lock.confirm());
  stop.raise();
  EXPECT_THROW(EntryLock(entry, 100, stop), Stopped);
}

TEST_F(WithoutFlock, AKilledRunOfThisMachineIsNotWaitedFor) {
  const pid_t run = fork();
  if (run == 0) {
    const auto lock = EntryLock(entry, 100, stop);
    raise(SIGKILL);
  }
  waitpid(run, nullptr, 0);
  ASSERT_NE(read("entry.claim"), "");
  EXPECT_EQ(contend(1e6), 1);
}

TEST_F(WithoutFlock, AKilledRunOfAnotherMachineIsWaitedForOneLease) {
  write("entry.claim", "another-machine 1 0\n7\n");
  EXPECT_EQ(contend(2), 1);
  write("entry.claim", "");
  EXPECT_NO_THROW(EntryLock(entry, 0, stop, 0.2));
}

TEST_F(WithoutFlock, AHolderThatWasTakenOverKnowsItAndLeavesTheNewClaim) {
  std::optional<EntryLock> frozen(std::in_place, entry, 100, stop, 1e6);
  const EntryLock next(entry, 100, stop, 0.2);
  EXPECT_THROW(frozen->confirm(), std::runtime_error);
  frozen.reset();
  EXPECT_NO_THROW(next.confirm());
}

}  // namespace
}  // namespace gauntlet::node
