#include "engine/tests/test_cell.hpp"

#include <algorithm>
#include <ranges>

#include "model/text.hpp"

namespace gauntlet::engine {
namespace {

using Entry = TestLedger::Entry;
using State = TestLedger::State;

// A failure counts wherever it happened. Any other result counts only with proof.
bool rests_on_proof(const Entry& entry) {
  return entry.state == State::finished && !entry.has_failed();
}

}  // namespace

TestCell::TestCell(std::shared_ptr<const Job> job, TestMemory memory, TestSelection selection,
                   bool is_rehearsal)
    : job_(std::move(job)),
      memory_(std::move(memory)),
      selection_(std::move(selection)),
      needs_proof_(job_->needs->gpu_use == GpuUse::held && job_->suite->needs_proof && !is_rehearsal) {}

TestHints TestCell::add_task(TaskId task, Pin place, double now) {
  began_at_ = began_at_.value_or(now);
  tasks_[task] = {std::move(place), now};
  ++running_;
  TestHints hints{.gpu_memory_mib = memory_.gpu_memory_mib};
  if (dispatcher_) {
    hints.work = dispatcher_->left();
  } else if (!selection_.globs.empty()) {
    hints.work = {1, 0};
  } else if (!memory_.tests.empty()) {
    hints.work.emplace();
    for (const TestMemory::Test& test : std::views::values(memory_.tests)) {
      if (selection_.failed.empty() || test.has_failed)
        hints.work = {hints.work->count + 1, hints.work->seconds + test.seconds};
    }
  }
  return hints;
}

bool TestCell::matches_globs(TestNumber test) const {
  const auto matches = [&](const std::string& glob) {
    return matches_glob(glob, ledger_->list()[test].id());
  };
  return selection_.globs.empty() || std::ranges::any_of(selection_.globs, matches);
}

std::vector<TestNumber> TestCell::with_groups(const TestLedger::Filter& filter) const {
  std::set<std::uint32_t> groups;
  std::vector<TestNumber> chosen = ledger_->where(filter);
  for (const TestNumber test : chosen) {
    if (ledger_->list()[test].needs_its_group) groups.insert(ledger_->list()[test].group);
  }
  groups.erase(0);
  if (groups.empty()) return chosen;
  return ledger_->where([&](TestNumber test, auto&) {
    return groups.contains(ledger_->list()[test].group) || std::ranges::binary_search(chosen, test);
  });
}

void TestCell::begin_with_list(std::vector<ListedTest> list, double start_seconds) {
  ledger_.emplace(std::move(list));
  dispatcher_.emplace(*ledger_, job_->suite->tests->runner, memory_, start_seconds);
  // A total, such as coverage, needs all tests in one attempt.
  if (merges_at_exit_) selection_ = {.globs = std::move(selection_.globs)};
  ledger_->set_waiting(with_groups([&](TestNumber test, auto&) {
    return matches_globs(test) &&
           (selection_.failed.empty() || selection_.failed.contains(ledger_->list()[test].id()));
  }));
  for (TestCase& failed : ledger_->take_over(std::exchange(selection_.finished, {}))) {
    failed.name += ", which failed before the run was resumed and is no longer listed";
    add_runner_error(std::move(failed));
  }
  for (const std::string& glob : selection_.globs) {
    const auto matches = [&](const ListedTest& test) { return matches_glob(glob, test.id()); };
    if (std::ranges::none_of(ledger_->list(), matches)) unmatched_glob_ = glob;
  }
  const std::vector<TestNumber> due =
      with_groups([](TestNumber, const Entry& entry) { return entry.state == State::waiting; });
  std::vector<TestNumber> not_failed;
  std::ranges::copy_if(due, std::back_inserter(not_failed),
                       [&](TestNumber test) { return !(*ledger_)[test].has_failed(); });
  dispatcher_->add(std::move(not_failed));
}

void TestCell::add_runner_error(TestCase error) {
  constexpr std::size_t most_kept = 100;
  const auto is_same = [&](const TestCase& other) {
    return other.id() == error.id() && other.message == error.message;
  };
  if (runner_errors_.size() < most_kept && std::ranges::none_of(runner_errors_, is_same))
    runner_errors_.push_back(std::move(error));
}

void TestCell::take(TestUpdate update, double now) {
  CellTask& task = tasks_.at(update.task);
  if (update.used) task.used = *std::move(update.used);
  if (update.open_faults) task.open_faults = *std::move(update.open_faults);
  for (TestCase& error : update.runner_errors) add_runner_error(std::move(error));
  if (update.list) {
    task.is_listed = true;
    merges_at_exit_ |= update.merges_at_exit;
    if (!ledger_) begin_with_list(*update.list, now - task.started_at);
    ListMatch match = match_lists(ledger_->list(), *update.list);
    const bool differs = !match.difference.empty();
    if (differs) add_runner_error(error_for_other_list(match));
    takes_no_more_tasks_ |= differs;
    dispatcher_->add_task(update.task,
                          differs || task.is_dismissed ? std::nullopt : std::optional(std::move(match)));
  }
  if (!dispatcher_) return;
  if (update.stop_asked) dispatcher_->halt();
  dispatcher_->take(std::move(update));
}

void TestCell::end_task(TaskId number, Evidence evidence) {
  CellTask& task = tasks_.at(number);
  // What ended it would end the next one too.
  takes_no_more_tasks_ |= !task.is_dismissed && !(dispatcher_ && dispatcher_->is_dismissed(number));
  task.lacks_proof = verdict::lacks_proof(*job_, evidence);
  if (verdict::has_proof(*job_, evidence)) proven_.insert(task.place);
  task.used = evidence.used;
  task.evidence = std::move(evidence);
  task.is_running = false;
  --running_;
  if (dispatcher_) dispatcher_->remove_task(number);
}

// For the results of a task whose evidence is not there.
bool TestCell::is_trusted(const CellTask& task) const {
  const bool needs_nccls_log = job_->needs->choice.names_anything() || !job_->needs->nccl.empty();
  return !needs_nccls_log && (!needs_proof_ || !task.used.processes.empty());
}

void TestCell::lose_task(TaskId number) {
  CellTask& task = tasks_.at(number);
  task.is_running = false;
  --running_;
  if (!dispatcher_) return;
  dispatcher_->remove_task(number);
  if (is_trusted(task) && !merges_at_exit_) return;
  dispatcher_->add(ledger_->where(
      [&](TestNumber, const Entry& entry) { return entry.task == number && rests_on_proof(entry); }));
}

std::vector<TestOrder> TestCell::orders(double now) {
  if (!dispatcher_) return {};
  std::vector<TestOrder> orders = dispatcher_->orders(now);
  for (auto& [number, task] : tasks_) {
    // The only task must list the tests, even if none is left for it.
    const bool is_needed = running_ == 1 && !has_evidence();
    if (!task.is_running || task.is_listed || task.is_dismissed || is_needed || !dispatcher_->is_over())
      continue;
    task.is_dismissed = true;
    orders.push_back({.task = number, .is_dismissed = true});
  }
  return orders;
}

void TestCell::halt() {
  if (dispatcher_) dispatcher_->halt();
}

bool TestCell::has_evidence() const {
  return std::ranges::any_of(std::views::values(tasks_),
                             [](const CellTask& task) { return task.evidence.has_value(); });
}

std::set<TaskId> TestCell::owing_proof() const {
  std::set<TaskId> owing;
  for (const auto& [number, task] : tasks_) {
    if (task.lacks_proof && !proven_.contains(task.place)) owing.insert(number);
  }
  if (owing.empty() || (proven_.empty() && !retries_some_) || !ledger_) return owing;
  std::set<TaskId> with_results;
  for (const TestNumber test :
       ledger_->where([](TestNumber, const Entry& entry) { return rests_on_proof(entry); })) {
    if (owing.contains((*ledger_)[test].task)) with_results.insert((*ledger_)[test].task);
  }
  return with_results;
}

// A task that made no context may have had only tests that need none, or its tests may have done without the
// GPU because of its node. Running them where the GPU is known to be used tells which.
void TestCell::run_unproven_tests_again() {
  const std::set<TaskId> owing = owing_proof();
  if (owing.empty()) return;
  if (!proven_.empty() && places_.empty()) {
    places_ = proven_;
    dispatcher_->add(ledger_->where(
        [&](TestNumber, const Entry& entry) { return rests_on_proof(entry) && owing.contains(entry.task); }));
  } else if (proven_.empty() && !std::exchange(has_run_all_for_proof_, true)) {
    // The proof may be in the tests that were left to an earlier run or attempt.
    dispatcher_->add(ledger_->where([&](TestNumber test, const Entry& entry) {
      return entry.state == State::left_out ? matches_globs(test)
                                            : rests_on_proof(entry) && !owing.contains(entry.task);
    }));
  }
}

int TestCell::tasks_wanted() {
  if (takes_no_more_tasks_) return 0;
  if (!dispatcher_) return running_ == 0 ? 1 : 0;
  if (running_ > 0) {
    const bool stays_in_one_task = merges_at_exit_ || measures_speed(*job_);
    return dispatcher_->has_waiting_tests() && !stays_in_one_task
               ? std::max(0, dispatcher_->useful_tasks() - running_)
               : 0;
  }
  if (dispatcher_->is_halted()) return 0;
  if (!dispatcher_->has_waiting_tests()) run_unproven_tests_again();
  return dispatcher_->has_waiting_tests() || !has_evidence() ? 1 : 0;
}

verdict::SpreadEvidence TestCell::evidence(double now) const {
  verdict::SpreadEvidence all{.runner_errors = runner_errors_, .seconds = now - began_at_.value_or(now)};
  const std::set<TaskId> owing = owing_proof();
  bool is_cut_off = running_ > 0 || !has_evidence();
  for (const auto& [number, task] : tasks_) {
    all.runner_errors.insert(all.runner_errors.end(), task.open_faults.begin(), task.open_faults.end());
    if (!task.evidence) {
      all.unfinished.push_back({.used = task.used});
      continue;
    }
    all.tasks.push_back({*task.evidence, owing.contains(number)});
    is_cut_off |= task.evidence->end.kind == TaskEnd::Kind::stopped || task.evidence->came_after_signal;
  }
  if (running_ > 0 || all.tasks.empty()) all.tasks.emplace_back();
  if (!ledger_ && !selection_.finished.empty()) all.tests = selection_.finished;
  if (!ledger_) return all;
  all.left_out = ledger_->left_out();
  all.unmatched_glob = unmatched_glob_;
  // --resume will take these results over, without the evidence.
  all.tests = ledger_->results([&](TestNumber, const Entry& entry) {
    const auto task = tasks_.find(entry.task);
    return !is_cut_off || entry.has_failed() || task == tasks_.end() || is_trusted(task->second) ||
           proven_.contains(task->second.place);
  });
  return all;
}

void TestCell::begin_again(const std::set<std::string>& failed, double now) {
  const bool is_whole = failed.empty() || merges_at_exit_;
  retries_some_ = !is_whole;
  proven_.clear();
  began_at_ = now;
  tasks_.clear();
  runner_errors_.clear();
  takes_no_more_tasks_ = has_run_all_for_proof_ = false;
  places_.clear();
  if (!dispatcher_) return;
  dispatcher_->clear();
  dispatcher_->add(with_groups([&](TestNumber test, const Entry& entry) {
    if (is_whole) return entry.state != State::left_out;
    return entry.has_failed() && failed.contains(ledger_->list()[test].id());
  }));
}

TestMemory TestCell::memory() const {
  if (!ledger_) return memory_;
  TestMemory memory{.gpu_memory_mib = ledger_->left_out() > 0 ? memory_.gpu_memory_mib : 0};
  for (const CellTask& task : std::views::values(tasks_)) {
    if (task.evidence)
      memory.gpu_memory_mib = std::max(memory.gpu_memory_mib, task.evidence->gpu_memory_of_a_process_mib);
  }
  // The first test of a process also makes its context, which takes seconds when many do so at once.
  constexpr float longest_start_seconds = 4;
  const float usual = ledger_->median_seconds().value_or(longest_start_seconds);
  memory.tests.reserve(ledger_->list().size());
  for (TestNumber number = 0; number < ledger_->list().size(); ++number) {
    const Entry& entry = (*ledger_)[number];
    TestMemory::Test test = dispatcher_->known()[number];
    if (entry.state == State::finished) {
      const bool says_little = entry.paid_for_start && job_->needs->gpu_use != GpuUse::hidden &&
                               entry.seconds < longest_start_seconds;
      test = {says_little ? std::min(entry.seconds, test.seconds >= 0 ? test.seconds : usual) : entry.seconds,
              entry.has_failed()};
    }
    if (test.seconds >= 0) memory.tests.emplace(stable_hash(ledger_->list()[number].id()), test);
  }
  return memory;
}

}  // namespace gauntlet::engine
