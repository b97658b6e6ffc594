#pragma once

#include <deque>

#include "node/witness/command_watch.hpp"
#include "process/deadline.hpp"

namespace gauntlet::node {

// A pool's side of its talk with the engine: the batches that it has been sent, and what it has yet to
// report.
class EngineLink {
 public:
  using Batches = std::deque<std::vector<TestNumber>>;

  struct Load {
    int processes = 1;  // that the pool may have
    int idle = 0;
    bool is_busy = false;
    bool has_suspects = false;
    bool has_spare_tests = false;  // in a batch that is running
  };

  // `watch` may be null.
  EngineLink(const Task& task, CommandWatch* watch)
      : task_(task), watch_(watch), left_(task.assignment.test_hints.work) {}

  int descriptor() const { return task_.link.test_orders->descriptor(); }

  // Takes the orders that have come. True if a running batch is to be given back.
  bool receive(int idle_processes);

  // Sends the update, and asks for batches, unless all of that can wait.
  void send(const Load& load);

  TestUpdate& update() { return update_; }
  Batches& shared() { return shared_; }
  Batches& alone() { return alone_; }
  bool has_tests_for_alone() const { return !alone_.empty(); }
  bool is_dismissed() const { return is_dismissed_; }

  // That which processes can share, here or still with the engine; nothing before that is known.
  std::optional<TestsLeft> work() const;

 private:
  const Task& task_;
  CommandWatch* watch_;
  std::optional<TestsLeft> left_;
  Batches shared_;
  Batches alone_;
  std::size_t received_ = 0;
  bool is_dismissed_ = false;
  TestUpdate update_;
  std::tuple<std::size_t, std::size_t, bool> last_asked_;
  process::Deadline next_results_;
};

}  // namespace gauntlet::node
