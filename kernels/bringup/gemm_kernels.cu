#include "bringup/gemm_kernels.hpp"
#include "core/element_access.hpp"

namespace gauntlet::worker {
namespace {

constexpr int gemm_threads = 256;
constexpr int gemm_blocks = 2048;
constexpr int lanes = 16;  // threads along each edge of a tile
constexpr int sums_per_edge = 8;
constexpr int tile_edge = lanes * sums_per_edge;
constexpr int float_fraction_bits = 23;
constexpr int float_bias = 127;

// Element `index` of the two matrices together, cut to the precision and kept clear of subnormal numbers.
__device__ float factor_at(const Factors& factors, std::uint64_t index) {
  const auto random = static_cast<std::int32_t>(pattern::mix(factors.seed, index));
  const float least_normal =
      __int_as_float((float_bias + 1 - pattern::bias(factors.format)) << float_fraction_bits);
  const float value = static_cast<float>(random) * 0x1p-31f;
  const unsigned kept_bits = ~0U << (float_fraction_bits + 1 - factors.precision);
  return __uint_as_float(__float_as_uint(copysignf(fmaxf(fabsf(value), least_normal), value)) & kept_bits);
}

__global__ void store_factors(Factors factors, std::byte* both) {
  const Format format = factors.format;
  for (std::uint64_t index = blockIdx.x * gemm_threads + threadIdx.x; index < 2 * factors.side * factors.side;
       index += gemm_blocks * gemm_threads) {
    const float value = factor_at(factors, index);
    const unsigned rebiased =
        __float_as_uint(fabsf(value)) - ((float_bias - pattern::bias(format)) << float_fraction_bits);
    const unsigned sign = value < 0 ? 1U << (8 * format.bytes - 1) : 0;
    store_element(both, format.bytes, index,
                  sign | rebiased >> (float_fraction_bits + 1 - pattern::precision(format)));
  }
}

// A block makes one tile. What it computes beyond the matrix's edge is not stored.
__global__ void __launch_bounds__(gemm_threads) multiply_tiles(Factors factors, float* reference) {
  __shared__ float left[Factors::side_step][tile_edge];
  __shared__ float right[Factors::side_step][tile_edge];
  const std::uint64_t side = factors.side;
  const std::uint64_t first_row = blockIdx.x * tile_edge;
  const std::uint64_t first_column = blockIdx.y * tile_edge;
  const int row_lane = threadIdx.x % lanes;
  const int column_lane = threadIdx.x / lanes;
  float sums[sums_per_edge][sums_per_edge] = {};
  for (std::uint64_t first_term = 0; first_term < side; first_term += Factors::side_step) {
#pragma unroll 1
    for (int at = threadIdx.x; at < Factors::side_step * tile_edge; at += gemm_threads) {
      const int term = at / tile_edge;
      const int line = at % tile_edge;
      left[term][line] = factor_at(factors, (first_row + line) * side + first_term + term);
      right[term][line] = factor_at(factors, (side + first_column + line) * side + first_term + term);
    }
    __syncthreads();
#pragma unroll 1
    for (int term = 0; term < Factors::side_step; ++term) {
#pragma unroll
      for (int at = 0; at < sums_per_edge * sums_per_edge; ++at) {
        const int row = at % sums_per_edge;
        const int column = at / sums_per_edge;
        sums[row][column] += left[term][row * lanes + row_lane] * right[term][column * lanes + column_lane];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int at = 0; at < sums_per_edge * sums_per_edge; ++at) {
    const std::uint64_t row = first_row + at % sums_per_edge * lanes + row_lane;
    const std::uint64_t column = first_column + at / sums_per_edge * lanes + column_lane;
    if (row < side && column < side)
      reference[column * side + row] = sums[at % sums_per_edge][at / sums_per_edge];
  }
}

// float32, bfloat16 or float16.
__device__ float as_float(Format format, std::uint64_t bits) {
  if (format.exponent_bits == 8)
    return __uint_as_float(static_cast<unsigned>(bits) << (32 - 8 * format.bytes));
  float value = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<unsigned short>(bits)));
  return value;
}

__global__ void compare_elements(Product product, const float* reference, std::uint64_t count,
                                 ProductReport* report) {
  const float rounding = 1.0f / static_cast<float>(1 << pattern::precision(product.format));
  ProductReport own;
#pragma unroll 1
  for (std::uint64_t index = blockIdx.x * gemm_threads + threadIdx.x; index < count;
       index += gemm_blocks * gemm_threads) {
    const std::uint64_t bits = load_element(product.data, product.format.bytes, index);
    const float error = fabsf(as_float(product.format, bits) - reference[index]);
    const bool is_close = error <= product.slack + rounding * fabsf(reference[index]);  // never for a NaN
    if (!is_close && own.wrong++ == 0) atomicMax(&report->inverted_first, ~index);
    own.checksum += pattern::mix(bits, index);
    ++own.compared;
  }
  if (own.wrong != 0) atomicAdd(&report->wrong, own.wrong);
  atomicAdd(&report->checksum, own.checksum);
  atomicAdd(&report->compared, own.compared);
}

}  // namespace

cudaError_t write_factors(const Factors& factors, std::byte* both, cudaStream_t stream) {
  store_factors<<<gemm_blocks, gemm_threads, 0, stream>>>(factors, both);
  return cudaGetLastError();
}

cudaError_t multiply_for_reference(const Factors& factors, float* reference, cudaStream_t stream) {
  const auto tiles = static_cast<unsigned>((factors.side - 1) / tile_edge + 1);
  multiply_tiles<<<dim3(tiles, tiles), gemm_threads, 0, stream>>>(factors, reference);
  return cudaGetLastError();
}

cudaError_t compare_product(const Product& product, const float* reference, std::uint64_t count,
                            ProductReport* report, cudaStream_t stream) {
  compare_elements<<<gemm_blocks, gemm_threads, 0, stream>>>(product, reference, count, report);
  return cudaGetLastError();
}

}  // namespace gauntlet::worker
