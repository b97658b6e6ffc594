#pragma once

#include <poll.h>

#include <algorithm>
#include <chrono>
#include <span>

namespace gauntlet::process {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

inline Deadline after_seconds(double seconds) {
  constexpr double ten_years = 3.2e8;  // keeps the clock's count from overflowing
  const std::chrono::duration<double> wait(std::min(seconds, ten_years));
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(wait);
}

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Returns when a descriptor is ready, the deadline has passed, or a signal has come. Negative
// descriptors are ignored.
inline void poll_until(std::span<pollfd> descriptors, Deadline deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  for (pollfd& entry : descriptors) entry.revents = 0;
  poll(descriptors.data(), descriptors.size(), static_cast<int>(std::clamp<long>(left, 0, 3'600'000)));
}

}  // namespace gauntlet::process
