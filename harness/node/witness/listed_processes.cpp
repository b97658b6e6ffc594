#include "node/witness/listed_processes.hpp"

#include <algorithm>

namespace gauntlet::node {

ListedProcesses::Listed& ListedProcesses::entry_for(pid_t id, pid_t supervisor) {
  const auto [entry, is_new] = listed_.try_emplace(id);
  Listed& listed = entry->second;
  // After a gap, the id may have gone to another's process.
  if (is_new || (listed.kinship == Kinship::own && listed.last_sample + 1 < samples_))
    listed.kinship = kinship_of(id, supervisor, environment_);
  if (is_new && listed.kinship != Kinship::another) listed.process.program = {id, program_of(id)};
  if (listed.process.is_mps_server()) listed.kinship = Kinship::another;
  listed.last_sample = samples_;
  return listed;
}

std::map<pid_t, ListedProcesses::Listed*> ListedProcesses::add(const ProcessSample& sample,
                                                               pid_t supervisor) {
  ++samples_;
  std::map<pid_t, Listed*> own;
  for (const auto& [gpu, processes] : sample) {
    const bool is_held = std::ranges::count(held_, gpu) > 0;
    const bool is_first = sampled_gpus_.insert(gpu).second;
    std::uint64_t bytes = 0;
    for (const NvmlProcess& process : processes) {
      const auto id = static_cast<pid_t>(process.id);
      Listed& listed = entry_for(id, supervisor);
      // One that may be anybody's counts if it came after the command, and keeps to the cell's GPUs.
      // Where other cells are on the GPU too, that says nothing.
      if (listed.kinship == Kinship::unknown && (is_first || !is_held || has_neighbours_)) {
        listed.kinship = Kinship::another;
        listed.gpus.clear();
        own.erase(id);
      }
      if (listed.kinship == Kinship::another || (listed.kinship != Kinship::own && !is_held)) continue;
      listed.gpus.insert(gpu);
      own[id] = &listed;
      bytes += process.used_bytes;
    }
    peak_bytes_ = std::max(peak_bytes_, bytes);
  }
  most_at_once_ = std::max(most_at_once_, static_cast<int>(own.size()));
  return own;
}

std::map<pid_t, ListedProcesses::Listed*> ListedProcesses::own() {
  std::map<pid_t, Listed*> own;
  for (auto& [id, listed] : listed_) {
    if (!listed.gpus.empty()) own[id] = &listed;
  }
  return own;
}

bool ListedProcesses::is_blind() const {
  return samples_ > 0 && !std::ranges::all_of(held_, [&](int gpu) { return sampled_gpus_.contains(gpu); });
}

void ListedProcesses::look_at_files(pid_t id, Listed& listed) {
  const process::Deadline now = process::Clock::now();
  if (now < listed.next_look) return;
  listed.next_look =
      now + std::min<process::Clock::duration>((now - listed.first_seen) / 4, std::chrono::seconds(1));
  const std::vector<std::string> files = files_mapped_by(id);
  if (files.empty()) listed.next_look = process::Deadline::max();  // its id may go to another
  for (const std::string& path : files) {
    if (path != listed.process.program.path && listed.files.insert(path).second)
      listed.process.unread.push_back({id, path});
  }
}

}  // namespace gauntlet::node
