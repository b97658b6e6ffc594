#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/cell.hpp"

namespace gauntlet {

struct Command {
  std::string script{};              // for `bash -eo pipefail`, where there are no words
  std::vector<std::string> words{};  // executed directly; may hold placeholders
};

inline constexpr double default_command_timeout_seconds = 30 * 60;
inline constexpr double default_kernel_timeout_seconds = 5 * 60;

// What all cells of a suite have in common.
struct Suite {
  std::string name;
  std::optional<Command> run{};  // without it, the `kernel` axis names built-in kernels
  std::vector<Variable> env{};   // values may hold placeholders
  std::string activate{};        // a shell snippet that sets up the environment
  bool bundled_toolkit = false;
  double timeout_seconds = default_command_timeout_seconds;
  std::vector<std::uint64_t> sizes_bytes{1 << 10, 32 << 10, 1 << 20};
  int iterations = 0;  // timed launches for each size
};

}  // namespace gauntlet
