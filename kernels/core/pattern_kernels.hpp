#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "core/pattern.hpp"

namespace gauntlet::worker {

// A run of elements in device memory, and what they hold.
struct Span {
  std::byte* data = nullptr;
  std::uint64_t count = 0;
  Source source{};
  bool poisoned = false;  // every bit is the opposite of the source's
  const char* label = "";
  std::uint64_t offset = 0;  // of its first element, within the buffer that the label names
};

inline constexpr int most_spans = 16;

// What compare_spans found: zeros if everything matched.
struct Mismatches {
  static constexpr int index_bits = 56;

  unsigned long long count = 0;
  unsigned long long inverted_first = 0;  // ~(span << index_bits | index), so that the maximum is the first
};

GAUNTLET_ANYWHERE std::uint64_t span_bits(const Dataset& data, const Span& span, std::uint64_t index) {
  return element_bits(data, span.source, index) ^ (span.poisoned ? pattern::all_bits(data.format) : 0);
}

cudaError_t write_spans(const Dataset& data, const Span* spans, int count, cudaStream_t stream);
cudaError_t compare_spans(const Dataset& data, const Span* spans, int count, Mismatches* found,
                          cudaStream_t stream);

}  // namespace gauntlet::worker
