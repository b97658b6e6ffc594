#pragma once

#include <map>
#include <optional>
#include <random>
#include <set>
#include <vector>

#include "engine/executor.hpp"
#include "schedule/scheduler.hpp"

namespace gauntlet::engine {

// How long a cell waits for a GPU that another program fills, if no other will do.
inline constexpr double seconds_for_a_full_gpu = 30;

// Shares the nodes' GPUs with other runs and programs. A cell starts only when the GPUs of all its parts are
// locked, and holds none while it waits, so two runs cannot block each other. A GPU stays locked from one
// cell to the next, with its warm workers, until it has been idle for a moment.
class GpuAccess {
 public:
  // What an answer brings about.
  struct Change {
    std::optional<schedule::Start> granted{};
    std::optional<schedule::Start> refused{};
    std::vector<BusyGpu> newly_busy{};   // for the first time in the run
    std::vector<BusyGpu> long_filled{};  // for longer than a cell should wait
  };

  GpuAccess(Executor& executor, schedule::Scheduler& scheduler, const Inventory& inventory);

  // True if the task can start now. Otherwise an answer will grant or refuse it.
  bool lock(const schedule::Start& start);
  Change take(const LockAnswer& answer);
  void end(const schedule::Start& start);

  // Unlocks idle GPUs, and asks about busy ones.
  void keep_time();

  // Gives the tasks that waited for its answer.
  std::vector<schedule::Start> lose_node(int node);

  // No later cell will get the GPU.
  void give_up(int node, int gpu);

  // Asks every node whether its GPUs are still sound.
  void check_all();

  const std::set<int>& nodes_checking() const { return nodes_checking_; }
  bool awaits_answers() const { return !locking_.empty() || !nodes_checking_.empty(); }
  bool has_busy_gpus() const { return !busy_.empty(); }

 private:
  using NodeGpu = std::pair<int, int>;

  struct Locking {
    schedule::Start start;
    std::size_t answers_due = 0;
    bool is_refused = false;
  };

  struct Busy {
    BusyGpu::Why why;
    std::optional<double> filled_since{};
  };

  std::vector<LockRequest> requests_for(const schedule::Start& start) const;
  void note_use(const LockAnswer& answer, Change& change);
  void drop_given_up(LockRequest& request) const;
  bool leave_to_neighbours(const schedule::Start& start);
  void forget(int node, int gpu);
  void unlock(int node, const std::vector<int>& gpus);
  void unlock_all_of(const schedule::Start& start);

  Executor& executor_;
  schedule::Scheduler& scheduler_;
  std::map<int, std::set<int>> lockable_;  // by node
  std::set<NodeGpu> given_up_;
  std::map<TaskId, Locking> locking_;
  std::map<NodeGpu, double> idle_since_;  // of GPUs that are locked
  std::map<NodeGpu, int> sharers_;        // the cells that are on a shared GPU, or wait for its lock
  std::map<NodeGpu, Busy> busy_;
  std::set<std::pair<NodeGpu, BusyGpu::Why>> reported_;
  std::set<int> nodes_asked_;  // about busy GPUs
  std::set<int> nodes_checking_;
  double next_question_ = 0;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace gauntlet::engine
