#pragma once

// cuBLASLt is loaded at run time, so that the worker builds and starts without it. The declarations here
// are the part of its interface that is the same in CUDA 12 and 13.

#include <library_types.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/cuda.hpp"

namespace gauntlet::worker {

// Gives its version. Throws an `unavailable` Failure if neither these paths nor the loader have one.
std::string load_cublaslt(const std::vector<std::string>& paths);

// The product of the transpose of one square matrix with another, which is the only form that fp8 has.
// Sums are kept in float32.
class Matmul {
 public:
  // Throws an `unavailable` Failure if the library has no code for this.
  Matmul(std::uint64_t side, cudaDataType input, cudaDataType output, bool allows_tf32);

  void enqueue(const void* left, const void* right, void* product, cudaStream_t stream) const;

 private:
  using Object = std::shared_ptr<void>;

  // cublasLtMatmulHeuristicResult_t
  struct Choice {
    std::array<std::uint64_t, 8> algorithm;
    std::size_t workspace_bytes;
    std::array<int, 6> rest;
  };

  static constexpr std::size_t workspace_bytes = 32 << 20;  // what NVIDIA advises from Hopper on

  Object handle_;
  Object operation_;
  Object input_layout_;
  Object output_layout_;
  DeviceMemory workspace_ = allocate_device(workspace_bytes);
  Choice choice_{};
};

}  // namespace gauntlet::worker
