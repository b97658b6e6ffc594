#include "engine/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "cluster/interrupts.hpp"
#include "history/bug_report.hpp"
#include "model/setup_job.hpp"
#include "process/child.hpp"
#include "schedule/units.hpp"
#include "verdict/merge_parts.hpp"

namespace gauntlet::engine {
namespace {

constexpr std::chrono::milliseconds tick{50};

// After one part of a cell has failed, the others get this long to report what they saw.
constexpr double seconds_for_other_parts = 2;

// mpirun kills its ranks a second after it has signalled them, and the reports must be written by then.
constexpr double seconds_for_interrupted_cells = 0.55;

bool leaves_workers_usable(const std::optional<Outcome>& part) {
  return part->status == Status::passed || part->status == Status::unavailable ||
         part->status == Status::unsupported;
}

}  // namespace

Engine::Engine(const RunContext& context, const std::vector<schedule::PlannedJob>& jobs,
               const std::vector<double>& expected_seconds, std::span<results::CellResult> results)
    : context_(context),
      jobs_(jobs),
      results_(results),
      scheduler_(jobs, context.info.inventory, context.rules.jobs, expected_seconds),
      last_port_slot_(static_cast<int>(std::random_device()() % port_slots)) {  // apart from other runs
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (expected_seconds[job] >= 0) time_left_.expect(jobs[job].job->suite.get());
  }
  for (const int node : context.cluster.lost_nodes()) {
    for (const std::size_t job : scheduler_.lose_node(node)) settle_for_lost_node(job);
  }
  for (const auto& [node, gpu] : context.cluster.quarantined()) quarantine(node, gpu);
}

void Engine::run() {
  for (;;) {
    if (cluster::interrupt() != 0)
      stop(process::signal_name(cluster::interrupt()), process::after_seconds(seconds_for_interrupted_cells));
    // New work goes out before the paperwork for the old is done.
    if (context_.info.stopped_by.empty()) {
      for (const schedule::Start& next : scheduler_.starts(now())) start(next);
    }
    record_settled();
    if (running_.empty() || process::Clock::now() >= stop_waiting_at_) break;
    keep_time();
    for (cluster::AgentMessage& messages : context_.cluster.wait(tick))
      std::visit([this](auto& one) { handle(one); }, messages);
  }
  for (auto& [task, running] : running_) {
    if (running.attempts.has_failed())
      settle(running.start.job, std::move(running.attempts).result(), running.folder);
  }
  if (context_.info.stopped_by.empty()) {
    for (const std::size_t job : scheduler_.abandon_all())
      settle(job, {.status = Status::error,
                   .reason = "the scheduler never started it, which is a fault in Gauntlet"});
  }
  record_settled();
}

std::string Engine::name_of_task(const schedule::Start& start) const {
  const Job& job = *jobs_[start.job].job;
  if (start.kind == TaskKind::cell) return job.cell.id;
  const Part& part = start.parts.front();
  const NodeInventory& node = context_.info.inventory.nodes[part.node];
  if (start.kind == TaskKind::setup) return fmt::format("set-up of {} on {}", setup_id(job), node.name);
  const Toolkit& toolkit = node.software_under(part.stack.activation).toolkits[part.stack.toolkit];
  return fmt::format("build for {} with CUDA {} on {}", part.stack.target->text(), toolkit.version.text(),
                     node.name);
}

void Engine::start(const schedule::Start& start) {
  do {
    last_port_slot_ = (last_port_slot_ + 1) % port_slots;
  } while (std::ssize(port_slots_in_use_) < port_slots && !port_slots_in_use_.insert(last_port_slot_).second);
  RunningTask running{.start = start,
                      .attempts = {*jobs_[start.job].job, context_.rules.repeat},
                      .started_at = now(),
                      .folder = context_.folder.new_task_folder(name_of_task(start)),
                      .port_slot = last_port_slot_};
  send_attempt(running_.emplace(start.task, std::move(running)).first->second);
}

void Engine::send_attempt(RunningTask& running) {
  const schedule::Start& start = running.start;
  const auto part_count = static_cast<int>(start.parts.size());
  running.parts.assign(part_count, std::nullopt);
  running.stop_others_at.reset();
  for (int index = 0; index < part_count; ++index) {
    std::string folder = running.folder;
    if (running.attempts.count() > 0) folder += fmt::format("/attempt-{}", running.attempts.count() + 1);
    if (part_count > 1) folder += fmt::format("/node-{}", index);
    const Part& part = start.parts[index];
    context_.cluster.send(part.node,
                          Assignment{start.task, start.kind, jobs_[start.job].job, part, index, part_count,
                                     std::move(folder), start.worker_group, running.port_slot});
  }
}

void Engine::handle(const cluster::FilePiece& piece) {
  context_.folder.append_file(piece.path, piece.bytes);
}

void Engine::handle(const cluster::Rendezvous& rendezvous) {
  const std::vector<Part>& parts = running_.at(rendezvous.task).start.parts;
  for (std::size_t index = 1; index < parts.size(); ++index)
    context_.cluster.send(parts[index].node, rendezvous);
}

void Engine::handle(cluster::Finished& finished) {
  RunningTask& running = running_.at(finished.task);
  Outcome& outcome = finished.outcome;
  if (outcome.status != Status::passed && running.parts.size() > 1 && !running.stop_others_at) {
    running.stop_others_at = process::after_seconds(seconds_for_other_parts);
  }
  // A launcher that signals the whole job hits the cells too, and that is no verdict on them.
  if (cluster::interrupt() != 0 && fails_the_run(outcome.status) && outcome.cause != Cause::wrong_result) {
    outcome.conclude(Status::cancelled, "the run ended while the cell was running");
  }
  for (const int gpu : outcome.places.front().quarantined)
    quarantine(running.start.parts[finished.part_index].node, gpu);
  running.parts.at(finished.part_index) = std::move(outcome);
  end_attempt_if_complete(running);
}

void Engine::handle(const cluster::NodeLost& lost) {
  const std::string& name = context_.info.inventory.nodes[lost.node].name;
  context_.progress.say(fmt::format("{} has stopped answering; its cells go to other nodes", name));
  context_.info.lost_nodes.push_back(name);
  for (const std::size_t job : scheduler_.lose_node(lost.node)) settle_for_lost_node(job);
  for (auto next = running_.begin(); next != running_.end();) {
    RunningTask& running = (next++)->second;
    const auto part = std::ranges::find(running.start.parts, lost.node, &Part::node);
    if (part == running.start.parts.end()) continue;
    running.lost_a_node = true;
    running.stop_others_at = process::Clock::now();
    if (auto& its_outcome = running.parts[part - running.start.parts.begin()]; !its_outcome)
      its_outcome.emplace();
    end_attempt_if_complete(running);
  }
}

void Engine::end_attempt_if_complete(RunningTask& running) {
  if (!std::ranges::all_of(running.parts, &std::optional<Outcome>::has_value)) return;
  if (running.lost_a_node) {
    end_on_lost_node(running);
  } else {
    const bool workers_usable = std::ranges::all_of(running.parts, leaves_workers_usable);
    std::vector<Outcome> parts;
    parts.reserve(running.parts.size());
    for (auto& part : running.parts) parts.push_back(*std::move(part));
    Outcome outcome = verdict::merge_parts(*jobs_[running.start.job].job, std::move(parts));
    if (running.start.kind != TaskKind::cell) {
      end_preparation(running, outcome);
    } else if (!end_cell_attempt(running, std::move(outcome), workers_usable)) {
      return;
    }
  }
  port_slots_in_use_.erase(running.port_slot);
  const TaskId task = running.start.task;  // the key must outlive its entry
  running_.erase(task);
}

// False if the cell goes on with another attempt.
bool Engine::end_cell_attempt(RunningTask& running, Outcome outcome, bool workers_usable) {
  const TaskId task = running.start.task;
  std::vector<std::string> ran_before;
  if (!workers_usable) {
    for (const std::size_t job : scheduler_.ran_before(task)) ran_before.push_back(jobs_[job].job->cell.id);
  }
  if (running.attempts.add(std::move(outcome), std::move(ran_before)) && context_.info.stopped_by.empty()) {
    if (!workers_usable) running.start.worker_group = scheduler_.replace_workers(task);
    send_attempt(running);
    return false;
  }
  scheduler_.finish(task, workers_usable);
  settle(running.start.job, std::move(running.attempts).result(), running.folder);
  return true;
}

void Engine::end_on_lost_node(RunningTask& running) {
  std::vector<Outcome> failures;
  for (std::optional<Outcome>& part : running.parts) {
    if (verdict::has_failed_by_itself(*part)) failures.push_back(*std::move(part));
  }
  if (!failures.empty())
    running.attempts.add(verdict::merge_parts(*jobs_[running.start.job].job, std::move(failures)));
  if (running.attempts.has_failed()) {
    // Starting over elsewhere would make a failure vanish.
    scheduler_.finish(running.start.task, false);
    settle(running.start.job, std::move(running.attempts).result(), running.folder);
  } else if (!scheduler_.put_back(running.start.task)) {
    settle_for_lost_node(running.start.job);
  }
}

void Engine::end_preparation(const RunningTask& running, const Outcome& outcome) {
  const std::vector<std::size_t> blocked =
      scheduler_.finish(running.start.task, outcome.status == Status::passed);
  if (outcome.status == Status::cancelled) return;
  if (outcome.status != Status::passed && blocked.empty())
    context_.progress.say(
        fmt::format("{}; no cell waits for it. Its log is {}", outcome.reason, outcome.log));
  for (const std::size_t job : blocked) {
    settle(job, {.status = Status::error,
                 .reason = outcome.reason,
                 .log = outcome.log,
                 .log_tail = outcome.log_tail});
  }
}

void Engine::settle(std::size_t job, Outcome outcome, std::string folder) {
  time_left_.ended(jobs_[job].job->suite.get(), outcome.seconds);
  if (fails_the_run(outcome.status)) {
    outcome.bug_report = std::move(folder);
    const bool may_prove_an_outlier =
        outcome.status == Status::xpassed && !jobs_[job].job->pins.empty() && !outcome.metrics.empty();
    if (context_.rules.fail_fast && !may_prove_an_outlier) stop("--fail-fast");
  }
  results_[job].outcome = std::move(outcome);
  settled_.push_back(job);
}

void Engine::settle_for_lost_node(std::size_t job) {
  settle(job, {.reason = fmt::format("{} stopped answering, and no other node can take the cell",
                                     context_.info.lost_nodes.back())});
}

void Engine::quarantine(int node, int gpu) {
  context_.cluster.quarantine(node, gpu);
  const std::string reason = fmt::format("{} is quarantined, and no other GPU can take the cell",
                                         schedule::unit_name({{node, {gpu}}}, context_.info.inventory));
  for (const std::size_t job : scheduler_.lose_gpu(node, gpu)) {
    settle(job, {.status = Status::unavailable, .detail = results::quarantined_detail, .reason = reason});
  }
}

void Engine::record_settled() {
  if (!context_.rules.is_journaled) return settled_.clear();
  for (const std::size_t job : settled_) context_.folder.add_result(results_[job]);
  context_.folder.flush();
  for (const std::size_t job : std::exchange(settled_, {})) {
    const results::CellResult& result = results_[job];
    if (!result.outcome.bug_report.empty()) {
      history::complete_bug_report(context_.folder.path() / result.outcome.bug_report, context_.info, result);
    }
    context_.progress.cell_ended(context_.info, result);
  }
}

void Engine::keep_time() {
  if (process::Clock::now() < next_tick_) return;
  next_tick_ = process::Clock::now() + tick;
  if (process::Clock::now() >= context_.rules.deadline) stop("--max-time");
  double seconds_spent = 0;
  for (auto& [task, running] : running_) {
    seconds_spent += now() - running.started_at;
    if (!running.stop_others_at || process::Clock::now() < *running.stop_others_at) continue;
    running.stop_others_at = process::Deadline::max();
    for (const Part& part : running.start.parts) context_.cluster.send(part.node, cluster::StopOrder{task});
  }
  if (!context_.progress.wants_state(now())) return;
  context_.progress.show({now(), running_.size(), name_of_task(running_.begin()->second.start),
                          time_left_.seconds(running_.size(), seconds_spent)});
}

void Engine::stop(std::string why, process::Deadline stop_waiting_at) {
  stop_waiting_at_ = std::min(stop_waiting_at_, stop_waiting_at);
  if (!context_.info.stopped_by.empty()) return;
  context_.info.stopped_by = std::move(why);
  context_.cluster.stop_all();
  context_.folder.secure();
}

}  // namespace gauntlet::engine
