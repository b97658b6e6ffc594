#include "core/element_access.hpp"
#include "core/pattern_kernels.hpp"

// The element type is a run-time value. Branches on it are uniform and cost little beside the hashing,
// while a template for each of sixty pairs of type and operator would make every build slow.

namespace gauntlet::worker {
namespace {

constexpr unsigned threads_per_block = 256;

struct SpanList {
  Span spans[most_spans];
};

// Writes the spans, or compares them where there is somewhere to report to. A row of blocks has one span.
__global__ void visit_spans(Dataset data, SpanList list, Mismatches* found) {
  const Span span = list.spans[blockIdx.y];
  const std::uint64_t stride = std::uint64_t{gridDim.x} * blockDim.x;
  unsigned long long wrong = 0;
  for (std::uint64_t index = blockIdx.x * blockDim.x + threadIdx.x; index < span.count; index += stride) {
    const std::uint64_t bits = span_bits(data, span, index);
    if (found == nullptr) {
      store_element(span.data, data.format.bytes, index, bits);
    } else if (load_element(span.data, data.format.bytes, index) != bits && wrong++ == 0) {
      atomicMax(&found->inverted_first, ~(std::uint64_t{blockIdx.y} << Mismatches::index_bits | index));
    }
  }
  if (wrong != 0) atomicAdd(&found->count, wrong);
}

cudaError_t launch_visit(const Dataset& data, const Span* spans, int count, Mismatches* found,
                         cudaStream_t stream) {
  if (count > most_spans) return cudaErrorInvalidValue;
  SpanList list;
  std::uint64_t longest = 1;
  for (int at = 0; at < count; ++at) {
    list.spans[at] = spans[at];
    if (spans[at].count > longest) longest = spans[at].count;
  }
  constexpr std::uint64_t most_blocks = 2048;
  const std::uint64_t blocks = (longest + threads_per_block - 1) / threads_per_block;
  const dim3 grid(static_cast<unsigned>(blocks < most_blocks ? blocks : most_blocks), count);
  visit_spans<<<grid, threads_per_block, 0, stream>>>(data, list, found);
  return cudaGetLastError();
}

}  // namespace

cudaError_t write_spans(const Dataset& data, const Span* spans, int count, cudaStream_t stream) {
  return launch_visit(data, spans, count, nullptr, stream);
}

cudaError_t compare_spans(const Dataset& data, const Span* spans, int count, Mismatches* found,
                          cudaStream_t stream) {
  return launch_visit(data, spans, count, found, stream);
}

}  // namespace gauntlet::worker
