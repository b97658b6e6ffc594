#pragma once

// Files in a cache that other runs, on other machines too, may be reading and filling at the same time.

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>

#include "process/descriptor.hpp"

namespace gauntlet::node {

// Thrown out of a wait when the task is told to stop.
struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("stopped") {}
};

// Holds an entry against other threads and processes.
//
// Many Lustre and NFS mounts have no flock, or one that holds only within a node. So the holder also makes
// the file "<entry>.claim" and keeps changing it. A claim that stays the same for a whole lease, or whose
// process is known to have gone, is taken over. No clocks are compared.
class EntryLock {
 public:
  // Gives up after the time-out, with an exception.
  EntryLock(const std::filesystem::path& entry, double timeout_seconds, const process::StopFlag& stop,
            double lease_seconds = 30);
  EntryLock(const EntryLock&) = delete;
  ~EntryLock();

  // Throws if another run took the entry over while this one was frozen. Call it before marking a folder
  // as complete.
  void confirm() const;

 private:
  bool is_held() const;

  std::filesystem::path claim_path_;
  std::string owner_;  // the claim's first line
  process::Descriptor flock_;
  process::Descriptor claim_;
  process::StopFlag released_;
  std::thread renewer_;
};

// An entry's file is named "<entry>-<digest of its content><extension>", so one that was cut short in
// copying is never served.
std::optional<std::filesystem::path> find_entry(const std::filesystem::path& entry);
std::filesystem::path store_entry(const std::filesystem::path& entry, const std::filesystem::path& file);

}  // namespace gauntlet::node
