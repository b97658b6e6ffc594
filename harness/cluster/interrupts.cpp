#include "cluster/interrupts.hpp"

#include <atomic>
#include <csignal>

namespace gauntlet::cluster {
namespace {

std::atomic<int> first_signal = 0;

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGUSR1}) {
    const bool under_nohup = number == SIGHUP && std::signal(number, SIG_IGN) == SIG_IGN;
    if (!under_nohup) std::signal(number, note_interrupt);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // so that a file size limit is an error with a message
}

int interrupt() {
  return first_signal;
}

void note_interrupt(int signal) {
  for (int earlier : {0, SIGUSR1}) first_signal.compare_exchange_strong(earlier, signal);
}

}  // namespace gauntlet::cluster
