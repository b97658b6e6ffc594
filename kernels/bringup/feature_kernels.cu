#include "bringup/feature_kernels.hpp"

// The instructions are written out as PTX, because the headers that wrap them take seconds to compile and
// are missing from some toolkit packages.

#if __CUDA_ARCH_LIST__ >= 700
#define GAUNTLET_GRID_CONSTANT __grid_constant__
#else
#define GAUNTLET_GRID_CONSTANT
#endif

namespace gauntlet::worker {
namespace {

__device__ unsigned own_index() {
  return blockIdx.x * feature_threads + threadIdx.x;
}

[[maybe_unused]] __device__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// All blocks contend for the first block's output, with a different operation for each word.
__global__ void use_atomics(FeatureLaunch launch) {
  __shared__ unsigned block_sum;
  if (threadIdx.x == 0) block_sum = 0;
  __syncthreads();
  const unsigned word = launch.input[own_index()];
  atomicAdd(&block_sum, word);
  __syncthreads();
  if (blockIdx.x != 0) atomicExch(&launch.output[own_index()], block_sum);

  unsigned* contended = &launch.output[threadIdx.x];
  if (threadIdx.x % 4 == 0) atomicAdd(contended, word);
  if (threadIdx.x % 4 == 1) atomicMax(contended, word);
  if (threadIdx.x % 4 == 2) atomicXor(contended, word);
  if (threadIdx.x % 4 != 3) return;
  for (unsigned guess = 0, seen; (seen = atomicCAS(contended, guess, guess * (word | 1))) != guess;)
    guess = seen;
}

__global__ void use_warp(FeatureLaunch launch) {
  constexpr unsigned all_lanes = ~0U;
  const unsigned word = launch.input[own_index()];
  unsigned sum = word;
  for (int distance = 1; distance < warp_threads; distance *= 2)
    sum += __shfl_xor_sync(all_lanes, sum, distance);
  const unsigned next = __shfl_sync(all_lanes, word, threadIdx.x + 1);
  launch.output[own_index()] = (sum ^ __ballot_sync(all_lanes, word >> 31)) + next;
}

// Fills all of it, and reads it back from the other end.
__global__ void use_shared_memory(FeatureLaunch launch) {
  extern __shared__ unsigned all_shared[];
  for (unsigned at = threadIdx.x; at < launch.shared_words; at += feature_threads) {
    all_shared[at] = launch.input[own_index()] * (2 * at + 1);
  }
  __syncthreads();
  unsigned sum = 0;
  for (unsigned at = threadIdx.x; at < launch.shared_words; at += feature_threads) {
    sum += all_shared[launch.shared_words - 1 - at];
  }
  launch.output[own_index()] = sum;
}

// The barrier across the grid opens only if every block is resident, as a cooperative launch promises.
__global__ void use_cooperative_launch(FeatureLaunch launch) {
  const unsigned count = launch.blocks * feature_threads;
  volatile unsigned* words = launch.scratch;
  words[own_index()] = launch.input[own_index()];
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
    atomicAdd(&launch.scratch[count], 1);
    while (words[count] != launch.blocks) continue;
    __threadfence();
  }
  __syncthreads();
  launch.output[own_index()] = words[count - 1 - own_index()];
}

// Every warp makes the block's product, so that each tensor core has a part in the output.
__global__ void use_mma([[maybe_unused]] FeatureLaunch launch) {
#if __CUDA_ARCH__ >= 700
  __shared__ alignas(32) unsigned short halves[2][feature_threads];
  __shared__ alignas(32) float products[feature_threads / warp_threads][feature_threads];
  for (int matrix = 0; matrix < 2; ++matrix) {
    asm("cvt.rn.f16.s32 %0, %1;"
        : "=h"(halves[matrix][threadIdx.x])
        : "r"(mma_operand(launch.input[own_index()], matrix)));
  }
  __syncthreads();
  float* product = products[threadIdx.x / warp_threads];
  asm volatile(
      "{ .reg .b32 a<8>, b<8>; .reg .f32 d<8>, zero; mov.f32 zero, 0f00000000;\n"
      "wmma.load.a.sync.aligned.row.m16n16k16.shared.f16 {a0, a1, a2, a3, a4, a5, a6, a7}, [%0], 16;\n"
      "wmma.load.b.sync.aligned.row.m16n16k16.shared.f16 {b0, b1, b2, b3, b4, b5, b6, b7}, [%1], 16;\n"
      "wmma.mma.sync.aligned.row.row.m16n16k16.f32.f32 {d0, d1, d2, d3, d4, d5, d6, d7},\n"
      "  {a0, a1, a2, a3, a4, a5, a6, a7}, {b0, b1, b2, b3, b4, b5, b6, b7},\n"
      "  {zero, zero, zero, zero, zero, zero, zero, zero};\n"
      "wmma.store.d.sync.aligned.row.m16n16k16.shared.f32 [%2], {d0, d1, d2, d3, d4, d5, d6, d7}, 16; }"
      :
      : "r"(shared_address(halves[0])), "r"(shared_address(halves[1])), "r"(shared_address(product))
      : "memory");
  __syncthreads();
  launch.output[own_index()] = static_cast<int>(product[threadIdx.x]);
#endif
}

__global__ void use_async_copy([[maybe_unused]] FeatureLaunch launch) {
#if __CUDA_ARCH__ >= 800
  __shared__ alignas(16) unsigned copied[feature_threads];
  if (threadIdx.x % 4 == 0) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;"
                 :
                 : "r"(shared_address(&copied[threadIdx.x])),
                   "l"(__cvta_generic_to_global(&launch.input[own_index()]))
                 : "memory");
  }
  __syncthreads();
  launch.output[own_index()] = copied[feature_threads - 1 - threadIdx.x];
#endif
}

// Each block reads the shared memory of the other one in its cluster.
__global__ void use_clusters([[maybe_unused]] FeatureLaunch launch) {
#if __CUDA_ARCH__ >= 900
  __shared__ unsigned offered[feature_threads];
  offered[threadIdx.x] = launch.input[own_index()];
  unsigned word = 0;
  asm volatile(
      "{ .reg .b32 other, address;\n"
      "barrier.cluster.arrive; barrier.cluster.wait;\n"
      "mov.u32 other, %%cluster_ctarank; xor.b32 other, other, 1;\n"
      "mapa.shared::cluster.u32 address, %1, other; ld.shared::cluster.u32 %0, [address];\n"
      "barrier.cluster.arrive; barrier.cluster.wait; }"
      : "=r"(word)
      : "r"(shared_address(&offered[threadIdx.x]))
      : "memory");
  launch.output[own_index()] = word;
#endif
}

// One thread has the copy engine gather the block's tile from the long rows, and then store it in one piece.
__global__ void use_tma([[maybe_unused]] const GAUNTLET_GRID_CONSTANT FeatureLaunch launch) {
#if __CUDA_ARCH__ >= 900
  __shared__ alignas(128) unsigned tile[feature_threads];
  __shared__ std::uint64_t arrival;
  if (threadIdx.x != 0) return;
  asm volatile(
      "{ .reg .b64 state; .reg .pred done;\n"
      "mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;\n"
      "mbarrier.arrive.expect_tx.shared.b64 state, [%0], %5;\n"
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2, {%3, %6}], "
      "[%0];\n"
      "waiting: mbarrier.try_wait.shared.b64 done, [%0], state; @!done bra waiting;\n"
      "cp.async.bulk.global.shared::cta.bulk_group [%4], [%1], %5;\n"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; }"
      :
      : "r"(shared_address(&arrival)), "r"(shared_address(tile)), "l"(&launch.tiles),
        "r"(blockIdx.x * feature_tile_side), "l"(__cvta_generic_to_global(&launch.output[own_index()])),
        "n"(sizeof(tile)), "r"(0)
      : "memory");
#endif
}

}  // namespace

cudaError_t launch_feature(Feature feature, const FeatureLaunch& launch, cudaStream_t stream) {
  void (*const kernels[])(FeatureLaunch) = {
      use_atomics, use_warp,       use_shared_memory, use_cooperative_launch,
      use_mma,     use_async_copy, use_clusters,      use_tma};
  const auto kernel = kernels[static_cast<int>(feature)];
  cudaLaunchAttribute attribute{};
  cudaLaunchConfig_t config{dim3(launch.blocks), dim3(feature_threads), 0, stream, &attribute, 0};
  if (feature == Feature::shared_memory) {
    const int bytes = static_cast<int>(launch.shared_words * sizeof(unsigned));
    const cudaError_t raised =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    if (raised != cudaSuccess) return raised;
    config.dynamicSmemBytes = bytes;
  } else if (feature == Feature::cooperative_launch) {
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
    config.numAttrs = 1;
  } else if (feature == Feature::clusters) {
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {2, 1, 1};
    config.numAttrs = 1;
  }
  return cudaLaunchKernelEx(&config, kernel, launch);
}

}  // namespace gauntlet::worker
