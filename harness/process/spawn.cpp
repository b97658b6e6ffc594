#include "process/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>

#include <csignal>

namespace gauntlet::process {

Spawned spawn(const char* path, char* const* words, char* const* variables,
              const std::vector<int>& descriptors, Detach detach) {
  static const int null_device = open("/dev/null", O_RDWR | O_CLOEXEC);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int number = 0;
  for (const int source : descriptors) {
    posix_spawn_file_actions_adddup2(&actions, source < 0 ? null_device : source, number++);
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  const int apart = detach == Detach::session ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP;
  posix_spawnattr_setflags(&attributes,
                           static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | apart));

  Spawned spawned;
  spawned.error = posix_spawn(&spawned.id, path, &actions, &attributes, words, variables);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return spawned;
}

}  // namespace gauntlet::process
