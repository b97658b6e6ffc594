#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "cluster/agent.hpp"
#include "cluster/mpi_transport.hpp"

namespace gauntlet::cluster {

// The coordinator's view of the agents: its own, and under MPI one for each other host.
class Cluster {
 public:
  // `post` is null for a run on one machine.
  explicit Cluster(MpiTransport* transport);

  // Finds the nodes, one for each host. With a declared inventory, rank i plays node i instead, and
  // ranks play several each if there are too few. Tasks' folders go under `results`.
  Inventory survey(const node::Survey& request, const std::optional<Inventory>& declared,
                   const std::filesystem::path& results);

  void send(int node, const Order& order);
  void stop_all();
  std::vector<int> lost_nodes() const;

  // Nodes and their GPUs that have failed a probe. Nothing is done to them; they are only remembered.
  void quarantine(int node, int gpu) { quarantined_.emplace(node, gpu); }
  std::set<std::pair<int, int>> quarantined() const { return quarantined_; }

  // Waits until there is a message but no longer than this. Nothing more is heard from a node that was lost.
  std::vector<AgentMessage> wait(std::chrono::milliseconds patience);

  // Has the agents end their workers, without waiting for it.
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
  void handle(int rank, AgentMessage messages, std::vector<AgentMessage>& passed_on);
  void check_heartbeats(std::vector<AgentMessage>& passed_on);

  MpiTransport* transport_;
  std::vector<Peer> peers_;  // by rank
  std::vector<int> rank_of_node_;
  std::set<std::pair<int, int>> quarantined_;
  std::chrono::duration<double> silence_limit_;
  Clock::time_point last_silence_check_ = Clock::now();
  MessageQueue<AgentMessage> own_messages_;
  std::optional<Agent> own_agent_;
};

}  // namespace gauntlet::cluster
