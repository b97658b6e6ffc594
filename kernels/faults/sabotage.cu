#include "faults/sabotage.hpp"

namespace gauntlet::worker {
namespace {

__global__ void flip_bit(unsigned char* address) {
  *address ^= 1;
}

}  // namespace

cudaError_t flip_lowest_bit(std::byte* address, cudaStream_t stream) {
  flip_bit<<<1, 1, 0, stream>>>(reinterpret_cast<unsigned char*>(address));
  return cudaGetLastError();
}

}  // namespace gauntlet::worker
