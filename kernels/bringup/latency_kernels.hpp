#pragma once

#include "bringup/word_kernels.hpp"

namespace gauntlet::worker {

// A walk through memory in which each word says where to read next, so that no two reads overlap.
inline constexpr std::uint64_t chase_pairs = 1 << 16;
inline constexpr int chase_steps = 1000;

GAUNTLET_ANYWHERE std::uint64_t chase_index(std::uint64_t sum_so_far) {
  return (sum_so_far >> 32) % chase_pairs;
}

// Adds the sum of the words on the walk to the total.
cudaError_t chase_words(const std::byte* words, std::uint64_t* total, cudaStream_t stream);

// The smallest kernel that leaves a trace.
cudaError_t count_launch(std::uint64_t* counter, cudaStream_t stream);

}  // namespace gauntlet::worker
