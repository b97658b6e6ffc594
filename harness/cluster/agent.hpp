#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "cluster/letters.hpp"
#include "cluster/mailbox.hpp"
#include "cluster/thread_pool.hpp"
#include "node/scratch_results.hpp"

namespace gauntlet {

// Carries out the coordinator's orders on one machine, never making it wait.
class Agent {
 public:
  // The coordinator's own agent writes straight into the results folder. Any other is given none: it
  // works in a scratch folder, and sends the files.
  Agent(Mailbox<News>& outbox, std::optional<std::filesystem::path> results);
  Agent(const Agent&) = delete;
  ~Agent();

  void take(const Order& order);

 private:
  void carry_out(SurveyOrder order);
  void carry_out(Assignment assignment);
  void carry_out(const StopOrder& order);
  void carry_out(const MeetingPoint& meeting);
  void carry_out(ReleaseOrder order);
  void carry_out(QuitOrder order);
  void carry_out(LeaveOrder /*order*/) {}

  void begin(std::function<void()> work);

  Mailbox<News>& outbox_;
  std::optional<std::filesystem::path> results_;
  std::optional<ScratchResults> scratch_;

  std::mutex mutex_;
  std::condition_variable became_idle_;
  int busy_threads_ = 0;
  std::map<int, std::unique_ptr<Node>> nodes_;  // more than one only in a rehearsal
  std::multimap<TaskId, std::shared_ptr<TaskLink>> links_;
  ThreadPool threads_;
};

}  // namespace gauntlet
