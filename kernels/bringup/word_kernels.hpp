#pragma once

// Patterns of 64-bit words that are cheap enough to write and check at the speed of the memory.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "core/pattern.hpp"

namespace gauntlet::worker {

struct alignas(16) WordPair {
  std::uint64_t first;
  std::uint64_t second;
};

struct WordPattern {
  enum class Kind { random, address, walking_bit };

  Kind kind = Kind::random;
  std::uint64_t key = 0;  // the seed, the first address, or the step of the walk
  bool inverted = false;
};

// Memory that a kernel can reach, and what it holds. The size is a whole number of pairs.
struct Words {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
  WordPattern pattern{};
};

// What compare_words found, added up over its launches.
struct WrongWords {
  unsigned long long count = 0;
  unsigned long long inverted_first = 0;  // ~index, so that the maximum is the first
  unsigned long long flipped_bits = 0;    // in any of them
  int launches = 0;                       // so that a check which never ran cannot pass
};

GAUNTLET_ANYWHERE WordPair pair_at(WordPattern pattern, std::uint64_t index) {
  WordPair pair{};
  if (pattern.kind == WordPattern::Kind::address) {
    pair.first = pattern.key + index * sizeof(WordPair);
    pair.second = pair.first + sizeof(pair.first);
  } else if (pattern.kind == WordPattern::Kind::walking_bit) {
    // One bit of each byte, and the next one in the next word: eight steps put it everywhere.
    constexpr std::uint64_t lowest_bits = 0x0101010101010101;
    pair.first = lowest_bits << ((2 * index + pattern.key) % 8);
    pair.second = lowest_bits << ((2 * index + pattern.key + 1) % 8);
  } else {
    // Shifts by 32 are free on a GPU, which pattern::mix's are not.
    const std::uint64_t state = (index + pattern.key) * 0x9e3779b97f4a7c15;
    pair.first = (state ^ (state >> 32)) * 0xbf58476d1ce4e5b9;
    pair.second = (pair.first ^ (pair.first >> 32)) * 0x94d049bb133111eb;
  }
  const std::uint64_t inversion = pattern.inverted ? ~std::uint64_t{0} : 0;
  return {pair.first ^ inversion, pair.second ^ inversion};
}

cudaError_t write_words(const Words& words, cudaStream_t stream);
cudaError_t compare_words(const Words& words, WrongWords* found, cudaStream_t stream);
cudaError_t copy_words(std::byte* to, const Words& from, cudaStream_t stream);

}  // namespace gauntlet::worker
