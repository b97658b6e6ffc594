#pragma once

#include <sys/types.h>

#include <vector>

namespace gauntlet::process {

struct Spawned {
  pid_t id = 0;
  int error = 0;  // an errno
};

enum class Detach { process_group, session };

// Starts a program with default signal handling. Its descriptor i is `descriptors[i]`, or /dev/null
// where that is negative. The word and variable lists end in a null pointer.
Spawned spawn(const char* path, char* const* words, char* const* variables,
              const std::vector<int>& descriptors, Detach detach);

}  // namespace gauntlet::process
