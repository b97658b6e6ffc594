#pragma once

// Waits for the process's GPU work. Gives the CUDA error that has made a context unusable, 0 if all are
// sound, or -1 if there is none. `driver` is libcuda's handle.
int check_contexts(void* driver);
