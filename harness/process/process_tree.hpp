#pragma once

#include <sys/types.h>

#include <vector>

namespace gauntlet::process {

struct ProcessEntry {
  pid_t id = 0;
  pid_t parent = 0;
  pid_t session = 0;
};

// All zeros for a process that has gone.
ProcessEntry process_entry(pid_t id);

std::vector<pid_t> descendants_of(pid_t ancestor);
std::vector<pid_t> members_of_session(pid_t session);

}  // namespace gauntlet::process
