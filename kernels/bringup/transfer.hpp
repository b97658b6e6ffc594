#pragma once

#include "bringup/exercise.hpp"
#include "bringup/words.hpp"

namespace gauntlet::worker {

// Random words that go from one buffer to another.
struct Route {
  std::byte* from = nullptr;
  std::byte* to = nullptr;
  std::size_t bytes = 0;
  std::uint64_t seed = 0;

  Words source() const { return {from, bytes, {.key = seed}}; }
  Words destination(std::size_t shift) const { return {to + shift, bytes, {.key = seed}}; }
  void copy(std::size_t shift, cudaStream_t stream) const { copy_async(to + shift, from, bytes, stream); }
};

// Work that must leave each route's words at its destination, all within this rank's reach. The
// caller fills the sources.
inline Exercise transfer(Rank& rank, const std::string& name, const std::vector<Route>& routes,
                         std::function<void(std::size_t shift)> enqueue) {
  return {name,
          [&rank, routes](std::size_t shift) {
            for (const Route& route : routes) poison_words(rank, route.destination(shift));
          },
          std::move(enqueue),
          [&rank, routes, name](std::size_t shift, int /*launches*/) {
            for (const Route& route : routes) verify_words(rank, route.destination(shift), name);
          }};
}

}  // namespace gauntlet::worker
