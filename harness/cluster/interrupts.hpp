#pragma once

#include <stdexcept>

namespace gauntlet::cluster {

// From now on SIGINT, SIGTERM, SIGHUP and SIGUSR1 only ask the run to stop, and a closed standard output
// does not end it.
void catch_interrupts();

// The first such signal that has come, or 0. Any other takes the place of SIGUSR1, which leaves more time.
int interrupt();
void note_interrupt(int signal);

struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted before any cell ran") {}
};

}  // namespace gauntlet::cluster
