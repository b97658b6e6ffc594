#include "node/pool/engine_link.hpp"

#include "model/text.hpp"

namespace gauntlet::node {

bool EngineLink::receive(int idle_processes) {
  bool is_recalled = false;
  for (TestOrder& order : task_.link.test_orders->take_all()) {
    left_ = order.left;
    is_dismissed_ |= order.is_dismissed;
    is_recalled = order.recall && order.batches.empty();
    received_ += order.batches.size();
    for (TestBatch& batch : order.batches)
      (batch.is_alone ? alone_ : shared_).push_back(std::move(batch.tests));
  }
  if (!is_recalled || std::ssize(shared_) <= idle_processes) return is_recalled;
  update_.given_back.insert(update_.given_back.end(), shared_.back().begin(), shared_.back().end());
  shared_.pop_back();
  return false;
}

std::optional<TestsLeft> EngineLink::work() const {
  if (!left_) return std::nullopt;
  TestsLeft work = *left_;
  for (const auto& batch : shared_) work.count += batch.size();
  return work;
}

void EngineLink::send(const Load& load) {
  const bool has_nothing = !load.is_busy && shared_.empty() && alone_.empty() && !load.has_suspects;
  update_.batches_received = received_;
  update_.batches_wanted =
      received_ + std::max<std::ptrdiff_t>(load.idle - std::ssize(shared_), has_nothing ? 1 : 0);
  update_.can_give_back = !shared_.empty() || load.has_spare_tests;
  update_.processes = load.processes;
  if (auto used = watch_ != nullptr ? watch_->take_summary() : std::nullopt) update_.used = std::move(used);

  const std::tuple asked(received_, update_.batches_wanted, update_.can_give_back);
  const bool is_urgent = asked != last_asked_ || update_.list || update_.open_faults || update_.stop_asked ||
                         !update_.given_back.empty() || !update_.runner_errors.empty();
  const bool is_due = !load.is_busy || process::Clock::now() >= next_results_;
  if (!is_urgent && (!is_due || (update_.results.empty() && !update_.used))) return;

  // These name tests as the runner does.
  const auto mask_names = [&](std::vector<TestCase>& errors) {
    for (TestCase& error : errors) error.name = printable(task_.secrets.masked(error.name));
  };
  mask_names(update_.runner_errors);
  if (update_.open_faults) mask_names(*update_.open_faults);
  last_asked_ = asked;
  constexpr double seconds_between_results = 0.05;
  next_results_ = process::after_seconds(seconds_between_results);
  update_.task = task_.assignment.task;
  task_.link.send_tests(std::exchange(update_, {}));
}

}  // namespace gauntlet::node
