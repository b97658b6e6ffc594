#include "cluster/deadlines.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "model/text.hpp"

namespace gauntlet::cluster {
namespace {

// Thousands of ranks that load from one file system can take minutes to meet.
std::chrono::duration<double> patience_with_mpi() {
  return 5 * silence_limit();
}

void exit_if_start_hangs(const std::stop_token& stop, pid_t launcher) {
  const auto began = std::chrono::steady_clock::now();
  const auto patience = patience_with_mpi();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  while (!never.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return stop.stop_requested(); })) {
    if (getppid() != launcher) std::_Exit(1);
    if (std::chrono::steady_clock::now() - began < patience) continue;
    fmt::print(stderr,
               "gauntlet: MPI did not start within {}, so some rank is frozen or cannot be reached; if the "
               "cluster is only slow, raise GAUNTLET_HEARTBEAT_TIMEOUT\n",
               duration_text(patience.count()));
    std::_Exit(1);
  }
}

}  // namespace

std::chrono::duration<double> silence_limit() {
  using Seconds = std::chrono::duration<double>;
  const char* setting = std::getenv("GAUNTLET_HEARTBEAT_TIMEOUT");
  const Seconds asked(parse_number<double>(setting != nullptr ? setting : "").value_or(60));
  return std::min<Seconds>(std::max<Seconds>(3 * heartbeat_period, asked), std::chrono::years(1));
}

std::jthread watch_mpi_start() {
  return std::jthread(exit_if_start_hangs, getppid());
}

// The kernel's timers run while a process is stopped, which no thread of it does.
void refuse_to_stay_stopped() {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGCONT;
  constexpr itimerspec each_second{{1, 0}, {1, 0}};
  if (timer_t timer{}; timer_create(CLOCK_MONOTONIC, &event, &timer) == 0)
    timer_settime(timer, 0, &each_second, nullptr);
}

void leave_in_time_with(int code) {
  static int exit_code = 0;
  exit_code = code;
  std::signal(SIGALRM, [](int /*signal*/) { _exit(exit_code); });
  alarm(static_cast<unsigned>(patience_with_mpi().count()));
}

}  // namespace gauntlet::cluster
