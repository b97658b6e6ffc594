#include "process/supervisor_pool.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <mutex>
#include <optional>

#include "process/deadline.hpp"
#include "process/process_tree.hpp"
#include "process/spawn.hpp"

namespace gauntlet::process::supervisor {
namespace {

class IdleSupervisors {
 public:
  ~IdleSupervisors() {
    for (Handle& handle : idle_) handle.link = {};
    for (const Handle& handle : idle_) waitpid(handle.guard, nullptr, 0);
  }

  std::optional<Handle> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return std::nullopt;
    Handle handle = std::move(idle_.back());
    idle_.pop_back();
    return handle;
  }

  void add(Handle handle) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(handle));
  }

 private:
  std::mutex mutex_;
  std::vector<Handle> idle_;
};

IdleSupervisors& idle_supervisors() {
  static IdleSupervisors idle;
  return idle;
}

Handle new_supervisor() {
  DescriptorPair link = make_socket_pair();
  const std::array<const char*, 3> words{"gauntlet", argument, nullptr};
  const Spawned started = spawn_in_new_session("/proc/self/exe", const_cast<char* const*>(words.data()),
                                               environ, {-1, -1, -1, link.theirs.get()});
  errno = started.error;
  if (started.error != 0) throw_errno("cannot start a supervisor");
  return {started.id, std::move(link.ours)};
}

// It is not reaped, so no other process can get its id.
bool guard_has_ended(const Handle& handle) {
  siginfo_t ended{};
  return waitid(P_PID, handle.guard, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0;
}

}  // namespace

Handle start_child(const Order& order, const std::string& text, const std::vector<int>& descriptors) {
  while (std::optional<Handle> idle = idle_supervisors().take()) {
    if (!guard_has_ended(*idle) && send_order(idle->link.get(), order, text, descriptors))
      return std::move(*idle);
    discard(std::move(*idle));
  }
  Handle handle = new_supervisor();
  send_order(handle.link.get(), order, text, descriptors);  // a failure shows when the report is due
  return handle;
}

void give_back(Handle handle) {
  idle_supervisors().add(std::move(handle));
}

void discard(Handle handle) {
  handle.link = {};
  const Deadline deadline = after_seconds(seconds_to_die);
  while (!guard_has_ended(handle) && Clock::now() < deadline) poll_until({}, after_seconds(0.005));
  // The guard may have been killed as well.
  for (const pid_t id : members_of_session(handle.guard)) kill(id, SIGKILL);
  waitpid(handle.guard, nullptr, 0);
}

}  // namespace gauntlet::process::supervisor
