#include "run/coordinator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/interrupts.hpp"
#include "process/child.hpp"
#include "run/merge_parts.hpp"

namespace gauntlet {
namespace {

constexpr std::chrono::milliseconds tick{50};

// After one part of a cell has failed, the others get this long to report what they saw.
constexpr double seconds_for_other_parts = 2;

std::string preparation_name(const Start& start, const Inventory& inventory) {
  const Part& part = start.parts.front();
  const NodeInventory& node = inventory.nodes[part.node];
  return fmt::format("build for {} with CUDA {} on {}", part.stack.target->text(),
                     node.software_under(part.stack.activation).toolkits[part.stack.toolkit].version.text(),
                     node.name);
}

bool leaves_workers_usable(const std::optional<Outcome>& part) {
  return part->status == Status::passed || part->status == Status::unavailable;
}

}  // namespace

Coordinator::Coordinator(Cluster& cluster, const Plan& plan, const RunOptions& options,
                         const std::vector<double>& expected_seconds, RunRecord& record,
                         ResultsFolder& folder, Progress& progress)
    : cluster_(cluster),
      plan_(plan),
      options_(options),
      record_(record),
      folder_(folder),
      progress_(progress),
      scheduler_(plan.jobs, plan.inventory, options.plan.jobs, expected_seconds) {
  for (std::size_t job = 0; job < plan.jobs.size(); ++job) {
    if (expected_seconds[job] >= 0) time_left_.expect(plan.jobs[job].job->suite.get());
  }
}

void Coordinator::run() {
  for (;;) {
    if (interrupt() != 0) stop(signal_name(interrupt()));
    // New work goes out before the paperwork for the old is done.
    if (!stopping_)
      std::ranges::for_each(scheduler_.starts(now()), [&](Start& next) { start(std::move(next)); });
    for (const std::size_t job : settled_) folder_.add_result(record_.cells[job]);
    folder_.flush();
    for (const std::size_t job : std::exchange(settled_, {}))
      progress_.cell_ended(record_.info, record_.cells[job]);
    if (flights_.empty()) return;
    keep_time();
    for (News& news : cluster_.wait(tick)) std::visit([this](auto& one) { hear(one); }, news);
  }
}

void Coordinator::start(Start start) {
  const bool is_cell = start.kind == TaskKind::cell;
  const std::string folder = folder_.new_task_folder(is_cell ? plan_.jobs[start.job].job->cell.id
                                                             : preparation_name(start, plan_.inventory));
  const TaskId task = start.task;
  send_attempt(flights_[task] = {std::move(start), now(), folder});
}

void Coordinator::send_attempt(Flight& flight) {
  const Start& start = flight.start;
  const auto part_count = static_cast<int>(start.parts.size());
  flight.parts.assign(part_count, std::nullopt);
  flight.stop_others_at.reset();
  for (int index = 0; index < part_count; ++index) {
    std::string folder = flight.folder;
    if (flight.attempts.count() > 0) folder += fmt::format("/attempt-{}", flight.attempts.count() + 1);
    if (part_count > 1) folder += fmt::format("/node-{}", index);
    cluster_.send(start.parts[index].node,
                  Assignment{start.task, start.kind, plan_.jobs[start.job].job, start.parts[index], index,
                             part_count, std::move(folder), start.worker_group});
  }
}

void Coordinator::hear(const FilePiece& piece) {
  folder_.append_file(piece.path, piece.bytes);
}

void Coordinator::hear(const MeetingPoint& meeting) {
  const std::vector<Part>& parts = flights_.at(meeting.task).start.parts;
  for (std::size_t index = 1; index < parts.size(); ++index) cluster_.send(parts[index].node, meeting);
}

void Coordinator::hear(Finished& finished) {
  Flight& flight = flights_.at(finished.task);
  if (finished.outcome.status != Status::passed && flight.parts.size() > 1 && !flight.stop_others_at) {
    flight.stop_others_at = after_seconds(seconds_for_other_parts);
  }
  // A launcher that signals the whole job hits the cells too, and that is no verdict on them.
  if (interrupt() != 0 && fails_the_run(finished.outcome.status) &&
      finished.outcome.cause != Cause::wrong_result) {
    finished.outcome.conclude(Status::cancelled, "the run ended while the cell was running");
  }
  flight.parts.at(finished.part_index) = std::move(finished.outcome);
  end_attempt_if_complete(flight);
}

void Coordinator::hear(const NodeLost& lost) {
  last_lost_node_ = lost.node;
  const std::string& name = plan_.inventory.nodes[lost.node].name;
  progress_.say(fmt::format("{} has stopped answering; its cells go to other nodes", name));
  record_.info.lost_nodes.push_back(name);
  for (const std::size_t job : scheduler_.lose_node(lost.node)) settle_for_lost_node(job);
  for (auto next = flights_.begin(); next != flights_.end();) {
    Flight& flight = (next++)->second;
    const auto part = std::ranges::find(flight.start.parts, lost.node, &Part::node);
    if (part == flight.start.parts.end()) continue;
    flight.lost_a_node = true;
    flight.stop_others_at = Clock::now();
    flight.parts[part - flight.start.parts.begin()].emplace();
    end_attempt_if_complete(flight);
  }
}

void Coordinator::end_attempt_if_complete(Flight& flight) {
  if (std::ranges::count(flight.parts, false, &std::optional<Outcome>::has_value) > 0) return;
  const TaskId task = flight.start.task;
  if (flight.lost_a_node) return end_on_lost_node(flight);
  const bool workers_usable = std::ranges::all_of(flight.parts, leaves_workers_usable);
  std::vector<Outcome> parts;
  parts.reserve(flight.parts.size());
  for (auto& part : flight.parts) parts.push_back(*std::move(part));
  Outcome outcome = merge_parts(std::move(parts));

  if (flight.start.kind != TaskKind::cell) {
    end_preparation(flight, outcome);
  } else {
    std::vector<std::string> ran_before;
    for (const std::size_t job : workers_usable ? std::vector<std::size_t>{} : scheduler_.ran_before(task)) {
      ran_before.push_back(plan_.jobs[job].job->cell.id);
    }
    if (flight.attempts.add(std::move(outcome), std::move(ran_before)) && !stopping_) {
      if (!workers_usable) flight.start.worker_group = scheduler_.replace_workers(task);
      return send_attempt(flight);
    }
    scheduler_.finish(task, workers_usable);
    settle(flight.start.job, std::move(flight.attempts).result());
  }
  flights_.erase(task);
}

void Coordinator::end_on_lost_node(Flight& flight) {
  const TaskId task = flight.start.task;
  if (flight.attempts.has_failed()) {
    // Starting over elsewhere would make a failure vanish.
    scheduler_.finish(task, false);
    settle(flight.start.job, std::move(flight.attempts).result());
  } else if (!scheduler_.put_back(task)) {
    settle_for_lost_node(flight.start.job);
  }
  flights_.erase(task);
}

void Coordinator::end_preparation(const Flight& flight, const Outcome& outcome) {
  const std::vector<std::size_t> blocked =
      scheduler_.finish(flight.start.task, outcome.status == Status::passed);
  if (outcome.status == Status::cancelled) return;
  for (const std::size_t job : blocked) {
    settle(job, {.status = Status::error,
                 .reason = outcome.reason,
                 .log = outcome.log,
                 .log_tail = outcome.log_tail});
  }
}

void Coordinator::settle(std::size_t job, Outcome outcome) {
  time_left_.ended(plan_.jobs[job].job->suite.get(), outcome.seconds);
  record_.cells[job].outcome = std::move(outcome);
  settled_.push_back(job);
}

void Coordinator::settle_for_lost_node(std::size_t job) {
  settle(job, {.reason = fmt::format("{} stopped answering, and no other node can take the cell",
                                     plan_.inventory.nodes[last_lost_node_].name)});
}

void Coordinator::keep_time() {
  if (Clock::now() < next_tick_) return;
  next_tick_ = Clock::now() + tick;
  double seconds_spent = 0;
  for (auto& [task, flight] : flights_) {
    seconds_spent += now() - flight.started_at;
    if (!flight.stop_others_at || Clock::now() < *flight.stop_others_at) continue;
    flight.stop_others_at = Deadline::max();
    for (const Part& part : flight.start.parts) cluster_.send(part.node, StopOrder{task});
  }
  if (!progress_.wants_state(now())) return;
  const Start& oldest = flights_.begin()->second.start;
  progress_.show({now(), flights_.size(),
                  oldest.kind == TaskKind::cell ? plan_.jobs[oldest.job].job->cell.id
                                                : preparation_name(oldest, plan_.inventory),
                  time_left_.seconds(flights_.size(), seconds_spent)});
}

void Coordinator::stop(std::string why) {
  if (std::exchange(stopping_, true)) return;
  record_.info.stopped_by = std::move(why);
  folder_.secure();
  cluster_.stop_all();
}

}  // namespace gauntlet
