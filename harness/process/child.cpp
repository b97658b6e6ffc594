#include "process/child.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <mutex>

#include "process/process_tree.hpp"
#include "process/spawn.hpp"
#include "process/supervisor_link.hpp"

namespace gauntlet::process {
namespace {

// Freeing a large GPU context takes seconds; beyond this, the driver is stuck.
constexpr double seconds_to_die = 60;

class SupervisorPool {
 public:
  ~SupervisorPool() {
    for (Child::Supervisor& supervisor : idle_) supervisor.link = {};
    for (const Child::Supervisor& supervisor : idle_) waitpid(supervisor.id, nullptr, 0);
  }

  Child::Supervisor borrow() {
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      Child::Supervisor supervisor = std::move(idle_.back());
      idle_.pop_back();
      return supervisor;
    }
    DescriptorPair link = make_socket_pair();
    const std::array<const char*, 3> words{"gauntlet", supervisor::argument, nullptr};
    const Spawned started = spawn("/proc/self/exe", const_cast<char* const*>(words.data()), environ,
                                  {-1, -1, -1, link.theirs.get()}, Detach::session);
    errno = started.error;
    if (started.error != 0) throw_errno("cannot start a supervisor");
    return {started.id, std::move(link.ours)};
  }

  void give_back(Child::Supervisor supervisor) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(supervisor));
  }

 private:
  std::mutex mutex_;
  std::vector<Child::Supervisor> idle_;
};

SupervisorPool& supervisors() {
  static SupervisorPool pool;
  return pool;
}

}  // namespace

std::string signal_name(int signal) {
  constexpr std::array names{"HUP",  "INT",  "QUIT", "ILL",  "TRAP", "ABRT", "BUS", "FPE",
                             "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM", "TERM"};
  if (signal < 1 || signal > static_cast<int>(names.size())) return fmt::format("signal {}", signal);
  return fmt::format("SIG{}", names[signal - 1]);
}

std::string Exit::text() const {
  if (!trouble.empty()) return trouble;
  return signal != 0 ? "was killed by " + signal_name(signal) : fmt::format("exited with code {}", code);
}

Child::Child(const std::vector<std::string>& words, const Environment& environment,
             const ChildOptions& options)
    : program_(words.at(0)), supervisor_(supervisors().borrow()) {
  DescriptorPair output = make_pipe();
  DescriptorPair channel = options.has_channel ? make_socket_pair() : DescriptorPair{};
  std::vector<int> descriptors{output.theirs.get()};
  if (channel.theirs) descriptors.push_back(channel.theirs.get());

  std::string text = environment.find_program(program_) + '\0';
  for (const std::string& word : words) text.append(word.substr(0, word.find('\0'))).push_back('\0');
  text += environment.block();
  supervisor::Order order{.word_count = words.size()};
  if (options.cpus.empty()) sched_getaffinity(0, sizeof order.cpus, &order.cpus);
  for (const int cpu : options.cpus) CPU_SET(cpu, &order.cpus);
  supervisor::send_order(supervisor_.link.get(), order, text, descriptors);
  output_ = std::move(output.ours);
  channel_ = std::move(channel.ours);
}

Child::~Child() {
  end(0, [](std::string_view /*output*/) {});
}

bool Child::read_output(const OutputSink& sink) {
  if (!output_) return false;
  std::array<char, 1 << 16> block;
  const ssize_t count = read(output_.get(), block.data(), block.size());
  if (count == 0) output_ = {};
  if (count > 0) sink({block.data(), static_cast<std::size_t>(count)});
  return count > 0;
}

void Child::stop(double grace_seconds) {
  if (!exit_) supervisor::send_order(supervisor_.link.get(), {supervisor::Order::Kind::stop, grace_seconds});
}

void Child::take_report() {
  const auto report = supervisor::receive_report(supervisor_.link.get());
  if (!report) {
    for (const pid_t id : members_of_session(supervisor_.id)) kill(id, SIGKILL);
    waitpid(supervisor_.id, nullptr, 0);
    exit_ = {.trouble = "lost its supervisor, which something killed"};
    return;
  }
  supervisors().give_back(std::move(supervisor_));
  if (report->start_error != 0) {
    exit_ = {.trouble = fmt::format("could not start: {}: {}", program_, std::strerror(report->start_error))};
  } else if (WIFSIGNALED(report->wait_status)) {
    exit_ = {.signal = WTERMSIG(report->wait_status)};
  } else {
    exit_ = {.code = WEXITSTATUS(report->wait_status)};
  }
}

const std::optional<Exit>& Child::wait(Deadline deadline, const OutputSink& sink, int wake) {
  while (!exit_) {
    std::array<pollfd, 3> ready{
        {{output_descriptor(), POLLIN, 0}, {exit_descriptor(), POLLIN, 0}, {wake, POLLIN, 0}}};
    poll_until(ready, deadline);
    if (ready[0].revents != 0) read_output(sink);
    if (ready[1].revents != 0) take_report();
    if (ready[2].revents != 0 || Clock::now() >= deadline) break;
  }
  // A pipe holds at most 1 MiB. The bound is for a writer outside the tree that was handed the pipe.
  for (int blocks = 0; exit_ && blocks < 32 && read_output(sink);) ++blocks;
  return exit_;
}

const Exit& Child::end(double grace_seconds, const OutputSink& sink) {
  stop(grace_seconds);
  if (!wait(after_seconds(grace_seconds + seconds_to_die), sink)) {
    exit_ = {.trouble = "did not end when it was killed, and may still hold its GPUs"};
  }
  return *exit_;
}

}  // namespace gauntlet::process
