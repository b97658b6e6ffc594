#include "bringup/latency_kernels.hpp"

namespace gauntlet::worker {
namespace {

// Volatile reads pass the multiprocessor's cache by, and so cross the link every time.
__global__ void chase(const volatile WordPair* pairs, std::uint64_t* total) {
  std::uint64_t sum = 0;
#pragma unroll 1
  for (int step = 0; step < chase_steps; ++step) sum += pairs[chase_index(sum)].first;
  *total += sum;
}

__global__ void add_one(std::uint64_t* counter) {
  ++*counter;
}

}  // namespace

cudaError_t chase_words(const std::byte* words, std::uint64_t* total, cudaStream_t stream) {
  chase<<<1, 1, 0, stream>>>(reinterpret_cast<const WordPair*>(words), total);
  return cudaGetLastError();
}

cudaError_t count_launch(std::uint64_t* counter, cudaStream_t stream) {
  add_one<<<1, 1, 0, stream>>>(counter);
  return cudaGetLastError();
}

}  // namespace gauntlet::worker
