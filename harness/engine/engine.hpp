#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "engine/time_left.hpp"
#include "history/results_folder.hpp"
#include "report/terminal/progress.hpp"
#include "schedule/scheduler.hpp"
#include "verdict/attempts.hpp"

namespace gauntlet::engine {

struct RunRules {
  int jobs = 0;
  int repeat = 1;
  bool fail_fast = false;
  process::Deadline deadline = process::Deadline::max();
  bool is_journaled = true;  // not so for trials whose results are only evidence
};

// What stays the same when a command runs several batches of jobs, one after the other.
struct RunContext {
  cluster::Cluster& cluster;
  results::RunInfo& info;
  history::ResultsFolder& folder;
  report::Progress& progress;
  RunRules rules{};
};

// The loop between the scheduler, the agents and the journal, for one batch.
class Engine {
 public:
  // Each job has its place in `results` and `expected_seconds`. It is not run if the latter is negative.
  Engine(const RunContext& context, const std::vector<schedule::PlannedJob>& jobs,
         const std::vector<double>& expected_seconds, std::span<results::CellResult> results);

  // Returns when every job has a result, or the run was stopped and nothing is running any more.
  void run();

 private:
  // A task, from its first attempt to its last.
  struct RunningTask {
    schedule::Start start;
    verdict::Attempts attempts;
    double started_at = 0;
    std::string folder{};
    int port_slot = 0;
    std::vector<std::optional<Outcome>> parts{};
    std::optional<process::Deadline> stop_others_at{};
    bool lost_a_node = false;
  };

  void start(const schedule::Start& start);
  void send_attempt(RunningTask& running);
  void handle(cluster::Finished& finished);
  void handle(const cluster::FilePiece& piece);
  void handle(const cluster::Rendezvous& rendezvous);
  void handle(const cluster::NodeLost& lost);
  void handle(const auto& /*other*/) {}
  void end_attempt_if_complete(RunningTask& running);
  bool end_cell_attempt(RunningTask& running, Outcome outcome, bool workers_usable);
  void end_on_lost_node(RunningTask& running);
  void end_preparation(const RunningTask& running, const Outcome& outcome);
  void settle(std::size_t job, Outcome outcome, std::string folder = {});
  void settle_for_lost_node(std::size_t job);
  void quarantine(int node, int gpu);
  void record_settled();
  void keep_time();
  void stop(std::string why, process::Deadline stop_waiting_at = process::Deadline::max());
  std::string name_of_task(const schedule::Start& start) const;
  double now() const { return process::seconds_since(began_); }

  RunContext context_;
  const std::vector<schedule::PlannedJob>& jobs_;
  std::span<results::CellResult> results_;
  schedule::Scheduler scheduler_;
  TimeLeft time_left_;
  std::map<TaskId, RunningTask> running_;
  std::vector<std::size_t> settled_;  // not yet in the journal
  std::set<int> port_slots_in_use_;
  int last_port_slot_;
  process::Clock::time_point began_ = process::Clock::now();
  process::Deadline next_tick_ = began_;
  process::Deadline stop_waiting_at_ = process::Deadline::max();
};

}  // namespace gauntlet::engine
