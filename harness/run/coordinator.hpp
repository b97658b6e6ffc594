#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "report/progress.hpp"
#include "run/attempts.hpp"
#include "run/planning.hpp"
#include "run/results_folder.hpp"
#include "run/time_left.hpp"
#include "schedule/scheduler.hpp"

namespace gauntlet {

// The loop between the scheduler, the agents and the journal. The record has a cell for each job of the plan.
class Coordinator {
 public:
  // Jobs whose `expected_seconds` are negative are not run.
  Coordinator(Cluster& cluster, const Plan& plan, const RunOptions& options,
              const std::vector<double>& expected_seconds, RunRecord& record, ResultsFolder& folder,
              Progress& progress);

  // Returns when every cell has a result, or the run was stopped and nothing is running any more.
  void run();

 private:
  // A task, from its first attempt to its last.
  struct Flight {
    Start start;
    double started_at = 0;
    std::string folder{};
    Attempts attempts{};
    std::vector<std::optional<Outcome>> parts{};
    std::optional<Deadline> stop_others_at{};
    bool lost_a_node = false;
  };

  void start(Start start);
  void send_attempt(Flight& flight);
  void hear(Finished& finished);
  void hear(const FilePiece& piece);
  void hear(const MeetingPoint& meeting);
  void hear(const NodeLost& lost);
  void hear(const auto& /*other*/) {}
  void end_attempt_if_complete(Flight& flight);
  void end_on_lost_node(Flight& flight);
  void end_preparation(const Flight& flight, const Outcome& outcome);
  void settle(std::size_t job, Outcome outcome);
  void settle_for_lost_node(std::size_t job);
  void keep_time();
  void stop(std::string why);
  double now() const { return seconds_since(began_); }

  Cluster& cluster_;
  const Plan& plan_;
  const RunOptions& options_;
  RunRecord& record_;
  ResultsFolder& folder_;
  Progress& progress_;
  Scheduler scheduler_;
  TimeLeft time_left_;
  std::map<TaskId, Flight> flights_;
  std::vector<std::size_t> settled_;  // not yet in the journal
  int last_lost_node_ = 0;
  bool stopping_ = false;
  Clock::time_point began_ = Clock::now();
  Deadline next_tick_ = began_;
};

}  // namespace gauntlet
