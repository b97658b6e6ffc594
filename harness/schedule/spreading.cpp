// The Scheduler's methods for the extra tasks of jobs with `tests`. Those of one job wait in a queue of their
// own. It is among the waiting queues only while the job has no task running.

#include <queue>

#include "model/limits.hpp"
#include "schedule/planning/alike_places.hpp"
#include "schedule/scheduler.hpp"

namespace gauntlet::schedule {

void Scheduler::spread(std::size_t job, const Part& like, int more, const std::set<Pin>& only) {
  const auto found = spreads_.find(job);
  if (found == spreads_.end() || (more <= 0 && !found->second.queue)) return;
  Spread& spread = found->second;
  const bool has_new_places = more > 0 && (!spread.queue || spread.only != only ||
                                           spread.like.node != like.node || spread.like.gpus != like.gpus);
  if (!spread.queue) spread.queue = copy_queue(spread.first_queue);
  Queue& queue = queues_[*spread.queue];
  queue.spread_job = job;

  unlist(queue.number);
  if (has_new_places) {
    queue.demand =
        std::make_shared<const Demand>(places_like(queues_[spread.first_queue], like, only, inventory_));
    spread.only = only;
    spread.like = like;
  }
  const std::size_t before = queue.jobs.size();
  const int waiting = more > 0 && has_enough_nodes(queue) ? std::min(more, limits::gpus) : 0;
  queue.jobs.resize(waiting, {job, spread.expected_seconds});
  list(queue.number);

  if (reservation_ && reservation_->queue == queue.number && (waiting == 0 || has_new_places))
    release_reservation();
  // Others may have waited behind it.
  if (spread.running == 0) wake_all_nodes();
  if (has_new_places || queue.jobs.size() > before) wake_nodes_of(queue.number);
}

bool Scheduler::can_spread(std::size_t job, const Part& like, const std::set<Pin>& only) const {
  const auto found = spreads_.find(job);
  if (found == spreads_.end()) return false;
  const std::size_t queue = found->second.first_queue;
  return std::ranges::any_of(places_like(queues_[queue], like, only, inventory_).fits, [&](const Fit& fit) {
    return is_usable(fit) && !preparations_.has_failed(queue, fit);
  });
}

bool Scheduler::takes_spare_room(std::size_t queue) const {
  return queues_[queue].spread_job && spreads_.at(*queues_[queue].spread_job).running > 0;
}

bool Scheduler::has_prepared_place(std::size_t queue) const {
  return std::ranges::any_of(queues_[queue].demand->fits, [&](const Fit& fit) {
    return is_usable(fit) && preparations_.is_ready(queue, fit);
  });
}

void Scheduler::count_task(std::size_t queue, const Waiting& job, int change) {
  Spread& spread = spreads_.try_emplace(job.job, Spread{queue, job.expected_seconds}).first->second;
  if (spread.queue) unlist(*spread.queue);
  spread.running += change;
  if (!spread.queue) return;
  list(*spread.queue);
  if (reservation_ && reservation_->queue == *spread.queue) release_reservation();
  if (spread.running == 0 && !queues_[*spread.queue].jobs.empty()) wake_nodes_of(*spread.queue);
}

// No waiting job can start on these nodes. The job with the fewest tasks running has the next turn.
void Scheduler::start_extras(const std::set<int>& nodes) {
  std::vector<int> open;
  // Nobody knows how long an extra task will take, so none goes to a node that is reserved, or for which
  // a pinned cell waits.
  std::ranges::copy_if(nodes, std::back_inserter(open), [&](int node) {
    return loads_[node].has_free_slot() && !pinned_.has_any_on(node) &&
           !(reservation_ && reservation_->covers(node));
  });
  using Turn = std::tuple<int, std::size_t, std::size_t>;  // tasks running, the queue, its next of `open`
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (const std::size_t queue : extra_queues_) {
    if (takes_spare_room(queue)) turns.emplace(spreads_.at(*queues_[queue].spread_job).running, queue, 0);
  }
  while (!turns.empty()) {
    auto [running, queue, next] = turns.top();
    turns.pop();
    while (next < open.size() && !start_where_open(queue, open[next])) ++next;
    if (next < open.size() && !queues_[queue].jobs.empty()) turns.emplace(running + 1, queue, next);
  }

  for (const std::size_t queue : extra_queues_) {
    for (const int node : open) {
      const auto is_free = [&](const Fit& fit) { return has_room(queues_[queue], fit); };
      if (std::ranges::any_of(queues_[queue].fits_on(node), is_free)) prepare(queue, node);
    }
  }
}

}  // namespace gauntlet::schedule
