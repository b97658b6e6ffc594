#pragma once

// Files in a cache that other runs, on other machines too, may be reading and filling at the same time.

#include <filesystem>
#include <optional>
#include <stdexcept>

#include "process/descriptor.hpp"

namespace gauntlet::node {

// Thrown out of a wait when the task is told to stop.
struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("stopped") {}
};

// Holds `entry` against other threads and processes. Gives up after the time-out, with an exception.
process::Descriptor lock_entry(const std::filesystem::path& entry, double timeout_seconds,
                               const process::StopFlag& stop);

// An entry's file is named "<entry>-<digest of its content><extension>", so one that was cut short in
// copying is never served.
std::optional<std::filesystem::path> find_entry(const std::filesystem::path& entry);
std::filesystem::path store_entry(const std::filesystem::path& entry, const std::filesystem::path& file);

}  // namespace gauntlet::node
