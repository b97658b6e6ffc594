#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "cluster/agent.hpp"
#include "cluster/mpi_transport.hpp"

namespace gauntlet::cluster {

// The coordinator's view of the agents: its own, and under MPI one for each other host.
class Cluster : public engine::Executor {
 public:
  // `post` is null for a run on one machine.
  Cluster(MpiTransport* transport, const node::GpuPrograms& programs);

  const node::GpuPrograms& gpu_programs() const { return programs_; }

  // Finds the nodes, one for each host. With a declared inventory, rank i plays node i instead, and
  // ranks play several each if there are too few. Tasks' folders go under `results`.
  Inventory survey(const node::Survey& request, const std::optional<Inventory>& declared,
                   const std::filesystem::path& results);

  void lock_gpus(const LockRequest& request) override;
  void unlock_gpus(int node, const std::vector<int>& gpus) override;
  void start(const Assignment& assignment) override;
  void order_tests(int node, const TestOrder& order) override;
  void stop(TaskId task, int node) override;
  void stop_all() override;
  std::vector<engine::Update> wait(std::chrono::milliseconds patience) override;
  std::optional<engine::Signal> signal() const override;
  double now() const override;

  // Has the agents end their workers and unlock their GPUs, without waiting for it.
  void release_gpus();

  // Ends the agents. False if some rank does not answer, in which case MPI cannot end in the usual way.
  bool quit();

 private:
  using Clock = std::chrono::steady_clock;

  struct Peer {
    std::optional<Hello> hello{};
    Clock::time_point last_seen = Clock::now();
    bool lost = false;
    bool has_quit = false;
  };

  std::vector<SurveyOrder> assign_nodes(const node::Survey& request,
                                        const std::optional<Inventory>& declared);
  void send_to_rank(int rank, const Order& order);
  void send_to_all(const Order& order);
  void handle(int rank, AgentMessage message, std::vector<engine::Update>& updates);
  void store(const node::FilePiece& piece) const;
  void check_heartbeats(std::vector<engine::Update>& updates);
  bool have_all_quit() const;

  MpiTransport* transport_;
  const node::GpuPrograms& programs_;
  std::filesystem::path results_;
  bool is_quitting_ = false;
  std::vector<Surveyed> surveyed_;
  std::multimap<TaskId, int> later_parts_;   // the nodes that wait to hear where a task's first part is
  std::map<TaskId, int> remote_test_tasks_;  // with their ranks
  Clock::time_point began_ = Clock::now();
  std::vector<Peer> peers_;  // by rank
  std::vector<int> rank_of_node_;
  std::chrono::duration<double> silence_limit_;
  Clock::time_point last_silence_check_ = Clock::now();
  MessageQueue<AgentMessage> own_messages_;
  std::optional<Agent> own_agent_;
};

}  // namespace gauntlet::cluster
