#include "process/supervisor.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "process/deadline.hpp"
#include "process/files.hpp"
#include "process/process_tree.hpp"
#include "process/spawn.hpp"
#include "process/supervisor_link.hpp"

namespace gauntlet::process::supervisor {
namespace {

void signal_descendants(int signal) {
  for (const pid_t id : descendants_of(getpid())) kill(id, signal);
}

Spawned start(ReceivedOrder& received) {
  std::vector<char*> strings;
  for (std::size_t at = 0; at < received.text.size(); at += std::strlen(&received.text[at]) + 1) {
    strings.push_back(&received.text[at]);
  }
  const auto variables_at = static_cast<std::ptrdiff_t>(received.order.word_count + 2);
  strings.insert(strings.begin() + variables_at - 1, nullptr);
  strings.push_back(nullptr);
  sched_setaffinity(0, sizeof received.order.cpus, &received.order.cpus);  // for the child to inherit
  const int output = received.descriptors.at(0).get();
  std::vector<int> descriptors{-1, output, output};
  if (received.descriptors.size() > 1) descriptors.push_back(received.descriptors[1].get());
  const Spawned child =
      spawn(strings[0], &strings[1], &strings[variables_at], descriptors, Detach::process_group);
  // The channel must close when the child dies. The output stays open here, which saves its reader
  // from being woken twice.
  received.descriptors.resize(1);
  return child;
}

// One child's life, up to the end of its last descendant.
class ChildMonitor {
 public:
  ChildMonitor(pid_t child, int child_signals) : child_(child), child_signals_(child_signals) {}

  int wait_status() {
    for (;;) {
      wait_for_event();
      if (!reap()) return status_;
      if (ended_ && !asked_to_stop_) kill_at_ = Clock::now();
      if (Clock::now() >= kill_at_) {
        signal_descendants(SIGKILL);
        kill_at_ = after_seconds(0.05);  // again, for any that forked meanwhile
      }
    }
  }

 private:
  void wait_for_event() {
    std::array<pollfd, 2> ready{{{child_signals_, POLLIN, 0}, {link_, POLLIN, 0}}};
    poll_until(ready, kill_at_);
    signalfd_siginfo ignored{};
    if (ready[0].revents != 0 && read(child_signals_, &ignored, sizeof ignored) < 0) return;
    if (ready[1].revents == 0) return;
    const auto received = receive_order(link_);
    if (!received) link_ = -1;
    const double grace = received ? received->order.grace_seconds : 0;
    if (grace > 0 && !asked_to_stop_) {
      signal_descendants(SIGTERM);
      signal_descendants(SIGCONT);
    }
    asked_to_stop_ = true;
    kill_at_ = std::min(kill_at_, after_seconds(grace));
  }

  // False when no descendant is left.
  bool reap() {
    for (;;) {
      int status = 0;
      const pid_t id = waitpid(-1, &status, WNOHANG);
      if (id <= 0) return id == 0;
      if (id != child_) continue;
      status_ = status;
      ended_ = true;
    }
  }

  pid_t child_;
  int child_signals_;
  int link_ = link_descriptor;
  int status_ = 0;
  bool ended_ = false;
  bool asked_to_stop_ = false;
  Deadline kill_at_ = Deadline::max();
};

}  // namespace

bool is_requested(int argc, char** argv) {
  return argc == 2 && std::strcmp(argv[1], argument) == 0;
}

int serve() {
  // A launcher waits for every holder of its pipes, and signals whole jobs.
  for (const auto& inherited : glob_paths("/proc/self/fd", "*")) {
    if (const int number = std::stoi(inherited.filename()); number > link_descriptor) close(number);
  }
  fcntl(link_descriptor, F_SETFD, FD_CLOEXEC);
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  const Descriptor child_signals(signalfd(-1, &signals, SFD_CLOEXEC));
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, "gauntlet-super");

  while (auto received = receive_order(link_descriptor)) {
    // An order to stop may have crossed the report of the child's end.
    if (received->order.kind != Order::Kind::start) continue;
    const Spawned child = start(*received);
    Report report{.start_error = child.error};
    if (child.error == 0) report.wait_status = ChildMonitor(child.id, child_signals.get()).wait_status();
    if (!send_report(link_descriptor, report)) break;
  }
  return 0;
}

}  // namespace gauntlet::process::supervisor
