#include "cluster/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/deadlines.hpp"
#include "cluster/interrupts.hpp"
#include "node/discover/launcher.hpp"

namespace gauntlet::cluster {

using namespace std::chrono_literals;

Cluster::Cluster(MpiTransport* transport)
    : transport_(transport),
      peers_(transport != nullptr ? transport->size() : 1),
      silence_limit_(silence_limit()) {
  peers_[0].hello = {node::host_name(), node::own_grant()};
}

std::vector<SurveyOrder> Cluster::assign_nodes(const node::Survey& request,
                                               const std::optional<Inventory>& declared) {
  std::map<std::string, std::vector<node::Grant>> grants;
  std::vector<int> first_ranks;
  for (int rank = 0; rank < std::ssize(peers_); ++rank) {
    std::vector<node::Grant>& on_host = grants[peers_[rank].hello->host];
    if (on_host.empty()) first_ranks.push_back(rank);
    on_host.push_back(peers_[rank].hello->grant);
  }
  std::vector<SurveyOrder> orders;
  for (int node = 0; node < (declared ? std::ssize(declared->nodes) : std::ssize(first_ranks)); ++node) {
    const int rank = declared ? node % static_cast<int>(peers_.size()) : first_ranks[node];
    rank_of_node_.push_back(rank);
    node::Survey& survey = orders.emplace_back(node, request).survey;
    survey.grants = grants[peers_[rank].hello->host];
    if (declared) survey.declared = declared->nodes[node];
  }
  return orders;
}

Inventory Cluster::survey(const node::Survey& request, const std::optional<Inventory>& declared,
                          const std::filesystem::path& results) {
  const auto listen = [&] {
    std::vector<AgentMessage> messages = wait(10ms);
    const auto lost = std::ranges::find_if(peers_, &Peer::lost);
    if (lost != peers_.end())
      throw std::runtime_error(fmt::format("rank {} does not answer", lost - peers_.begin()));
    if (interrupt() != 0) throw Interrupted();
    return messages;
  };
  while (!std::ranges::all_of(peers_, [](const Peer& peer) { return peer.hello.has_value(); })) listen();

  std::vector<SurveyOrder> orders = assign_nodes(request, declared);
  node::run_on_cpus(node::granted_cpus(orders.front().survey.grants));
  own_agent_.emplace(own_messages_, results);
  Inventory inventory{std::vector<NodeInventory>(orders.size()), declared.has_value()};
  for (const SurveyOrder& order : orders) send(order.node, order);
  for (std::size_t answers = 0; answers < orders.size();) {
    for (AgentMessage& messages : listen()) {
      auto& surveyed = std::get<Surveyed>(messages);
      if (!surveyed.error.empty()) throw std::runtime_error(surveyed.error);
      inventory.nodes[surveyed.node] = std::move(surveyed.inventory);
      ++answers;
    }
  }
  return inventory;
}

void Cluster::send(int node, const Order& order) {
  send_to_rank(rank_of_node_.at(node), order);
}

void Cluster::send_to_rank(int rank, const Order& order) {
  if (rank != 0) {
    transport_->send(rank, pack(order));
    transport_->note_work();
  } else if (own_agent_) {
    own_agent_->take(order);
  }
}

void Cluster::send_to_all(const Order& order) {
  for (int rank = 0; rank < std::ssize(peers_); ++rank) send_to_rank(rank, order);
}

void Cluster::stop_all() {
  send_to_all(StopOrder{});
}

std::vector<int> Cluster::lost_nodes() const {
  std::vector<int> lost;
  for (int node = 0; node < std::ssize(rank_of_node_); ++node) {
    if (peers_[rank_of_node_[node]].lost) lost.push_back(node);
  }
  return lost;
}

std::vector<AgentMessage> Cluster::wait(std::chrono::milliseconds patience) {
  const auto deadline = Clock::now() + patience;
  constexpr std::size_t most_at_once = 256;
  std::vector<AgentMessage> messages;
  do {
    for (std::size_t count = 0; transport_ != nullptr && count < most_at_once; ++count) {
      auto delivery = transport_->receive();
      if (!delivery) break;
      handle(delivery->from, unpack_agent_message(std::move(delivery->bytes)), messages);
    }
    std::chrono::nanoseconds pause = messages.empty() ? deadline - Clock::now() : Clock::duration{};
    if (transport_ != nullptr) pause = std::min(pause, transport_->pause());
    for (AgentMessage& own : own_messages_.take_all(pause)) handle(0, std::move(own), messages);
    check_heartbeats(messages);
  } while (messages.empty() && Clock::now() < deadline);
  return messages;
}

void Cluster::handle(int rank, AgentMessage messages, std::vector<AgentMessage>& passed_on) {
  Peer& peer = peers_[rank];
  if (peer.lost) return;
  peer.last_seen = Clock::now();
  if (const auto* heartbeat = std::get_if<Heartbeat>(&messages)) {
    if (heartbeat->signal != 0) note_interrupt(heartbeat->signal);
  } else if (auto* hello = std::get_if<Hello>(&messages)) {
    peer.hello = std::move(*hello);
  } else {
    peer.has_quit = peer.has_quit || std::holds_alternative<AgentDone>(messages);
    if (rank != 0) transport_->note_work();
    passed_on.push_back(std::move(messages));
  }
}

void Cluster::check_heartbeats(std::vector<AgentMessage>& passed_on) {
  const auto since_check = Clock::now() - last_silence_check_;
  if (since_check < heartbeat_period / 2) return;
  last_silence_check_ = Clock::now();
  for (int rank = 1; rank < std::ssize(peers_); ++rank) {
    Peer& peer = peers_[rank];
    // If this process has itself been held up, the silence may only be messages that it has not read.
    if (since_check > 2 * heartbeat_period) peer.last_seen = Clock::now();
    if (peer.lost || Clock::now() - peer.last_seen < silence_limit_) continue;
    peer.lost = true;
    send_to_rank(rank, StopOrder{});  // for when it wakes up
    for (int node = 0; node < std::ssize(rank_of_node_); ++node) {
      if (rank_of_node_[node] == rank) passed_on.emplace_back(NodeLost{node});
    }
  }
}

void Cluster::release_gpus() {
  send_to_all(ReleaseOrder{});
}

bool Cluster::quit() {
  peers_[0].has_quit = !own_agent_;
  send_to_all(QuitOrder{});
  while (!std::ranges::all_of(peers_, [](const Peer& peer) { return peer.has_quit || peer.lost; })) {
    wait(50ms);
  }
  if (std::ranges::any_of(peers_, &Peer::lost)) return false;
  send_to_all(LeaveOrder{});
  return true;
}

}  // namespace gauntlet::cluster
