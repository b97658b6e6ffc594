#include "core/probe.hpp"

// A worker holds either PTX or machine code, never both, so the driver has no choice to hide.
#ifndef GAUNTLET_PTX
#define GAUNTLET_PTX 0
#endif

namespace gauntlet::worker {
namespace {

__global__ void write_target(CodeTarget* target) {
#ifdef __CUDA_ARCH__
  target->capability = __CUDA_ARCH__ / 10;
  target->ptx = GAUNTLET_PTX;
#if defined(__CUDA_ARCH_SPECIFIC__) || defined(__CUDA_ARCH_FEAT_SM90_ALL) ||      \
    defined(__CUDA_ARCH_FEAT_SM100_ALL) || defined(__CUDA_ARCH_FEAT_SM101_ALL) || \
    defined(__CUDA_ARCH_FEAT_SM120_ALL)
  target->suffix = 'a';
#elif defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
  target->suffix = 'f';
#else
  target->suffix = '\0';
#endif
#endif
}

}  // namespace

CodeTarget built_target() {
  return {__CUDA_ARCH_LIST__ / 10, '\0', GAUNTLET_PTX};
}

cudaError_t probe_target(CodeTarget* target, cudaStream_t stream) {
  write_target<<<1, 1, 0, stream>>>(target);
  return cudaGetLastError();
}

}  // namespace gauntlet::worker
