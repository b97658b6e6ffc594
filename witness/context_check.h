#pragma once

// Waits for the process's GPU work. Gives the CUDA error that has made a context unusable, 0 if all are
// sound, -1 if there is none, or -2 if CUDA did not start. `driver` is libcuda's handle.
int check_contexts(void* driver);
