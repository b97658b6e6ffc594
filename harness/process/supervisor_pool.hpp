#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "process/supervisor_link.hpp"

namespace gauntlet::process::supervisor {

// Freeing a large GPU context takes seconds; beyond this, the driver is stuck.
inline constexpr double seconds_to_die = 60;

struct Handle {
  pid_t guard = 0;  // our child, and the supervisor's parent
  Descriptor link;
};

// Gives the order to an idle supervisor, or else to a new one.
Handle start_child(const Order& order, const std::string& text, const std::vector<int>& descriptors);

// For one that has sent its report.
void give_back(Handle handle);

// For one that was killed. Returns when all that it had started has been killed too.
void discard(Handle handle);

}  // namespace gauntlet::process::supervisor
