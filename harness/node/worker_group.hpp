#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "diagnose/nccl_log.hpp"
#include "node/task.hpp"
#include "process/child.hpp"
#include "process/files.hpp"
#include "protocol/channel.hpp"

namespace gauntlet {

// The worker processes that hold one node's ranks of a cell, and of the cells that follow it.
class WorkerGroup {
 public:
  struct Worker {
    Worker(const std::vector<std::string>& command, const Environment& environment,
           const std::vector<int>& cpus, protocol::Join its_join, std::filesystem::path its_nccl_log);

    Child child;
    protocol::Channel channel;
    protocol::Join join;
    std::filesystem::path nccl_log;
    std::size_t nccl_log_read = 0;
    bool channel_open = true;
  };

  WorkerGroup(const Task& task, const std::filesystem::path& program);
  WorkerGroup(const WorkerGroup&) = delete;
  ~WorkerGroup();

  std::deque<Worker>& workers() { return workers_; }
  const std::vector<int>& gpus() const { return gpus_; }
  const std::map<std::string, std::string>& settings() const { return settings_; }

  // Kills them all, without waiting.
  void kill();

  // What NCCL has logged since the last call, which is also added to the file. Connections are logged
  // once, when they are made, so the routes are those of the group's whole life.
  NcclEvidence read_nccl_logs(const std::filesystem::path& copy);

 private:
  TemporaryFolder logs_;
  std::vector<int> gpus_;
  std::map<std::string, std::string> settings_;
  NcclEvidence evidence_;
  std::deque<Worker> workers_;
};

}  // namespace gauntlet
