#pragma once

#include <cstdint>

namespace gauntlet::covering {

// SplitMix64. The standard library's distributions differ between its implementations.
class SeededRandom {
 public:
  int below(std::size_t limit) {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<int>(((bits >> 32) * limit) >> 32);
  }

 private:
  std::uint64_t state_ = 1;
};

}  // namespace gauntlet::covering
