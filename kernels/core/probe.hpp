#pragma once

#include <cuda_runtime_api.h>

namespace gauntlet::worker {

// The target of the device code, as the compiler's own macros give it.
struct CodeTarget {
  int capability = 0;
  char suffix = '\0';  // 'a' or 'f'
  bool ptx = false;
};

// What the code was built for. The host pass of the compiler cannot see the suffix.
CodeTarget built_target();

// Has the device write the target of the code that it runs.
cudaError_t probe_target(CodeTarget* target, cudaStream_t stream);

}  // namespace gauntlet::worker
