#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "node/nccl_logs.hpp"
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
           const std::vector<int>& cpus, protocol::Join its_join);

    Child child;
    protocol::Channel channel;
    protocol::Join join;
    bool channel_open = true;
  };

  WorkerGroup(const Task& task, const std::filesystem::path& program);
  WorkerGroup(const WorkerGroup&) = delete;
  ~WorkerGroup();

  std::deque<Worker>& workers() { return workers_; }
  NcclLogs& nccl_logs() { return nccl_logs_; }
  const std::vector<int>& gpus() const { return gpus_; }
  const std::map<std::string, std::string>& settings() const { return settings_; }

  // Kills them all, without waiting.
  void kill();

 private:
  TemporaryFolder log_folder_;
  NcclLogs nccl_logs_{log_folder_.path()};
  std::vector<int> gpus_;
  std::map<std::string, std::string> settings_;
  std::deque<Worker> workers_;
};

}  // namespace gauntlet
