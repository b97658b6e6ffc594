#pragma once

// For device code whose element size is a run-time value.

#include <cstddef>
#include <cstdint>

namespace gauntlet::worker {

__device__ inline std::uint64_t load_element(const std::byte* data, int bytes, std::uint64_t index) {
  if (bytes == 1) return reinterpret_cast<const std::uint8_t*>(data)[index];
  if (bytes == 2) return reinterpret_cast<const std::uint16_t*>(data)[index];
  if (bytes == 4) return reinterpret_cast<const std::uint32_t*>(data)[index];
  return reinterpret_cast<const std::uint64_t*>(data)[index];
}

__device__ inline void store_element(std::byte* data, int bytes, std::uint64_t index, std::uint64_t bits) {
  if (bytes == 1) reinterpret_cast<std::uint8_t*>(data)[index] = static_cast<std::uint8_t>(bits);
  if (bytes == 2) reinterpret_cast<std::uint16_t*>(data)[index] = static_cast<std::uint16_t>(bits);
  if (bytes == 4) reinterpret_cast<std::uint32_t*>(data)[index] = static_cast<std::uint32_t>(bits);
  if (bytes == 8) reinterpret_cast<std::uint64_t*>(data)[index] = bits;
}

}  // namespace gauntlet::worker
