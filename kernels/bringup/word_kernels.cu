#include "bringup/word_kernels.hpp"

// Each block takes one short run of memory and ends. That keeps the blocks in flight close together, which
// suits DRAM better than a grid that strides.

namespace gauntlet::worker {
namespace {

constexpr unsigned word_threads = 256;
constexpr int writes_per_thread = 2;
constexpr int reads_per_thread = 4;

__device__ std::uint64_t pair_index(int per_thread, int turn) {
  return (std::uint64_t{blockIdx.x} * per_thread + turn) * word_threads + threadIdx.x;
}

__global__ void write_pairs(WordPair* pairs, std::uint64_t count, WordPattern pattern) {
#pragma unroll
  for (int turn = 0; turn < writes_per_thread; ++turn) {
    const std::uint64_t index = pair_index(writes_per_thread, turn);
    if (index < count) pairs[index] = pair_at(pattern, index);
  }
}

__device__ void note_wrong_word(WrongWords* found, std::uint64_t index, std::uint64_t flipped) {
  if (flipped == 0) return;
  atomicAdd(&found->count, 1);
  atomicMax(&found->inverted_first, ~index);
  atomicOr(&found->flipped_bits, flipped);
}

__global__ void compare_pairs(const WordPair* pairs, std::uint64_t count, WordPattern pattern,
                              WrongWords* found) {
  WordPair held[reads_per_thread];
#pragma unroll
  for (int turn = 0; turn < reads_per_thread; ++turn) {
    const std::uint64_t index = pair_index(reads_per_thread, turn);
    if (index < count) held[turn] = pairs[index];
  }
#pragma unroll
  for (int turn = 0; turn < reads_per_thread; ++turn) {
    const std::uint64_t index = pair_index(reads_per_thread, turn);
    const WordPair expected = pair_at(pattern, index);
    if (index >= count || (held[turn].first == expected.first && held[turn].second == expected.second))
      continue;
    note_wrong_word(found, 2 * index, held[turn].first ^ expected.first);
    note_wrong_word(found, 2 * index + 1, held[turn].second ^ expected.second);
  }
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) atomicAdd(&found->launches, 1);
}

__global__ void copy_pairs(WordPair* to, const WordPair* from, std::uint64_t count) {
  const std::uint64_t index = pair_index(1, 0);
  if (index < count) to[index] = from[index];
}

WordPair* pairs_in(std::byte* data) {
  return reinterpret_cast<WordPair*>(data);
}

std::uint64_t pair_count(const Words& words) {
  return words.bytes / sizeof(WordPair);
}

unsigned blocks_for(const Words& words, int per_thread) {
  return static_cast<unsigned>((pair_count(words) - 1) / (word_threads * per_thread) + 1);
}

}  // namespace

cudaError_t write_words(const Words& words, cudaStream_t stream) {
  write_pairs<<<blocks_for(words, writes_per_thread), word_threads, 0, stream>>>(
      pairs_in(words.data), pair_count(words), words.pattern);
  return cudaGetLastError();
}

cudaError_t compare_words(const Words& words, WrongWords* found, cudaStream_t stream) {
  compare_pairs<<<blocks_for(words, reads_per_thread), word_threads, 0, stream>>>(
      pairs_in(words.data), pair_count(words), words.pattern, found);
  return cudaGetLastError();
}

cudaError_t copy_words(std::byte* to, const Words& from, cudaStream_t stream) {
  copy_pairs<<<blocks_for(from, 1), word_threads, 0, stream>>>(pairs_in(to), pairs_in(from.data),
                                                               pair_count(from));
  return cudaGetLastError();
}

}  // namespace gauntlet::worker
