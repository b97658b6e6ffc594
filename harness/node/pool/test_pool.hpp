#pragma once

#include <deque>
#include <list>

#include "node/pool/mps.hpp"
#include "node/pool/pool_process.hpp"
#include "node/pool/process_setups.hpp"
#include "node/pool/suspects.hpp"
#include "node/witness/command_watch.hpp"
#include "process/run_process.hpp"

namespace gauntlet::node {

// The processes that run one task's share of a cell's tests. They take the batches that the engine sends,
// until it dismisses the task. Either several share the GPUs, or one has them alone; to change that, or after
// a fault under MPS, they all end first.
class TestPool {
 public:
  TestPool(const Task& task, ProcessSetups& setups, std::string prober, CommandWatch* watch);
  TestPool(const TestPool&) = delete;

  // A success, unless it was stopped, timed out, or never got a list of tests.
  process::Ending run();

  // What their GPU memory is to be divided by.
  int processes_that_fitted() const { return std::max(1, std::min(most_, peak_)); }
  bool has_seen_a_failure() const { return has_seen_a_failure_; }

 private:
  using State = PoolProcess::State;

  // In pool_events.cpp: what the processes and the engine say.
  void wait_and_read();
  void take(TestOrder order);
  void take(PoolProcess& process, PoolProcess::Progress progress);
  bool skips_for_sharing(const runners::Listed& listed);
  void give_way(PoolProcess& process);
  void take_errors(PoolProcess& process, PoolProcess::Progress& progress);
  void note(std::string_view text);
  void take_list(PoolProcess& process, runners::Listed listed);
  void take_death(const PoolProcess& process, TestCase death);
  void log_failure(const EndedTest& test);
  void log_output(PoolProcess& process);
  void lower_for_memory();
  void send_update();
  void record_facts() const;

  // In test_pool.cpp: which processes there are, and what they do.
  double now() const { return process::seconds_since(began_); }
  int count(State state) const;
  std::optional<TestsLeft> work() const;
  bool is_time_for_alone() const;
  void keep_time();
  void kill(PoolProcess& process);
  bool end_when_dismissed();
  void end_all();
  void begin_processes();
  void start_processes();
  int processes_to_keep() const;
  void give_batches();
  std::optional<process::Ending> step();

  const Task& task_;
  const TestOptions& options_;
  ProcessSetups& setups_;
  std::string prober_;
  CommandWatch* watch_;
  process::Clock::time_point began_ = process::Clock::now();
  double last_sign_of_life_ = 0;

  std::vector<ListedTest> list_;
  bool is_listed_ = false;
  bool must_list_alone_ = false;
  std::map<std::string, std::string> skips_when_alone_;  // as in Listed
  bool merges_at_exit_ = false;
  bool has_merged_ = false;

  TestUpdate update_;
  TestUpdate last_sent_;  // without its lists
  double last_sent_at_ = 0;
  Suspects suspects_{list_, update_};
  std::optional<TestsLeft> left_;
  std::size_t batches_received_ = 0;
  std::deque<std::vector<TestNumber>> batches_;
  std::deque<std::vector<TestNumber>> alone_;
  bool is_dismissed_ = false;
  std::optional<process::Ending> ending_;  // once that is settled, though processes may be left

  int most_;
  int peak_ = 0;
  int planned_ = 0;  // at once, for the present processes; 0 while they are all to end
  double planned_at_ = 0;
  int fruitless_deaths_ = 0;
  int server_faults_ = 0;
  std::optional<process::Exit> exit_before_list_;  // of a process that gave no list, or another one
  std::vector<TestCase> errors_if_listed_;
  std::map<int, TestNumber> last_failures_;  // by process
  int failures_logged_ = 0;
  bool has_seen_a_failure_ = false;
  int last_logged_ = -1;
  std::string why_no_mps_;
  Mps::Kind mps_used_ = Mps::Kind::none;

  std::optional<Mps> mps_;
  std::list<PoolProcess> processes_;  // after the server, so that they go first
};

}  // namespace gauntlet::node
