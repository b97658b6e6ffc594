#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace gauntlet::worker {

cudaError_t flip_lowest_bit(std::byte* address, cudaStream_t stream);

}  // namespace gauntlet::worker
