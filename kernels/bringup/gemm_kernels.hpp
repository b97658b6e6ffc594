#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "core/pattern.hpp"

namespace gauntlet::worker {

// Two square matrices of random numbers between -1 and 1, each exact in the format. The side is a multiple
// of `side_step`.
struct Factors {
  static constexpr int side_step = 16;

  std::uint64_t side = 0;
  Format format{};
  int precision = 0;  // significant bits, which for tf32 are fewer than the format has
  std::uint64_t seed = 0;
};

struct Product {
  const std::byte* data = nullptr;
  Format format{};
  float slack = 0;  // how far a sum may be off before it is rounded to the format
};

// What compare_product found.
struct ProductReport {
  unsigned long long wrong = 0;
  unsigned long long inverted_first = 0;  // ~index, so that the maximum is the first
  unsigned long long checksum = 0;        // of every bit
  unsigned long long compared = 0;
};

// The left matrix, and then the right one.
cudaError_t write_factors(const Factors& factors, std::byte* both, cudaStream_t stream);

// In plain float32 and from the seed, so that it shares no tensor core, library or memory with the product.
cudaError_t multiply_for_reference(const Factors& factors, float* reference, cudaStream_t stream);

cudaError_t compare_product(const Product& product, const float* reference, std::uint64_t count,
                            ProductReport* report, cudaStream_t stream);

}  // namespace gauntlet::worker
