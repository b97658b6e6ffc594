#pragma once

// Picks a command's processes out of NVML's lists. That shows their memory, and those that the witness cannot
// get into.

#include <map>
#include <set>

#include "node/witness/proc_facts.hpp"
#include "node/witness/process_sampler.hpp"
#include "node/witness/watched_process.hpp"
#include "process/deadline.hpp"

namespace gauntlet::node {

class ListedProcesses {
 public:
  struct Listed {
    Kinship kinship = Kinship::another;
    std::set<int> gpus{};
    WatchedProcess process{};  // but for its GPUs
    std::set<std::string> files{};
    std::uint64_t last_sample = 0;
    process::Deadline first_seen = process::Clock::now();
    process::Deadline next_look{};
  };

  ListedProcesses(const process::Environment& environment, std::vector<int> held, bool has_neighbours = false)
      : environment_(environment), held_(std::move(held)), has_neighbours_(has_neighbours) {}

  // Gives the command's own among them, by id.
  std::map<pid_t, Listed*> add(const ProcessSample& sample, pid_t supervisor);

  // Those of all samples.
  std::map<pid_t, Listed*> own();

  // Adds the files that it has mapped since the last look. Looks get rarer, since they hold the process up.
  static void look_at_files(pid_t id, Listed& listed);

  int peak_memory_mib() const { return static_cast<int>(peak_bytes_ >> 20); }
  int most_at_once() const { return most_at_once_; }
  bool is_blind() const;  // to one of the held GPUs

 private:
  Listed& entry_for(pid_t id, pid_t supervisor);

  const process::Environment& environment_;
  std::vector<int> held_;
  bool has_neighbours_;
  std::map<pid_t, Listed> listed_;
  std::uint64_t samples_ = 0;
  std::set<int> sampled_gpus_;
  int most_at_once_ = 0;
  std::uint64_t peak_bytes_ = 0;
};

}  // namespace gauntlet::node
