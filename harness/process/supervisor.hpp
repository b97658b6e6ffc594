#pragma once

// Every child runs under a supervisor: another copy of this program, which adopts whatever the child
// leaves behind and ends it all when the child ends, is told to stop, or Gauntlet itself dies.
// Its parent, the guard, does the same if the supervisor is killed. Both are reused, so they cost nothing for
// each cell.

namespace gauntlet::process::supervisor {

// Any program that starts a Child must begin main with: if (is_requested(argc, argv)) return serve();
bool is_requested(int argc, char** argv);
int serve();

}  // namespace gauntlet::process::supervisor
