#include "node/command/command_cell.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "model/text.hpp"
#include "node/collect/failure_cause.hpp"
#include "node/collect/left_files.hpp"
#include "node/collect/nccl_logs.hpp"
#include "node/collect/nccl_proof.hpp"
#include "node/command/commands.hpp"
#include "node/command/probe.hpp"
#include "node/command/rendezvous.hpp"

namespace gauntlet::node {
namespace {

constexpr double cleanup_timeout_seconds = 5 * 60;

CellEnvironment environment_of_cell(const Task& task, const CellFolders& folders) {
  CellEnvironment environment = command_environment(task, folders);
  environment.set_unrecorded("GAUNTLET_CELL_DIR", folders.cell);
  environment.set_unrecorded("GAUNTLET_CELL_ID", task.job().cell.id);
  environment.set_unrecorded("GAUNTLET_CELL_NAME",
                             "gauntlet-" + hex_digest(folders.cell + std::to_string(getpid())));
  if (task.needs().gpu_use == GpuUse::held) {
    std::vector<std::string> uuids;
    for (const Gpu* gpu : task.gpus())
      uuids.push_back(gpu->uuid.empty() ? std::to_string(gpu->index) : gpu->uuid);
    environment.set_unrecorded("GAUNTLET_GPU_UUIDS", join(uuids, ","));
    environment.set_unrecorded("GAUNTLET_LOCAL_RANKS", std::to_string(task.part().ranks));
    if (task.part().shares_gpus()) environment.set("GAUNTLET_SHARED_GPU", "1");
  }
  if (task.needs().gpu_use == GpuUse::held || task.assignment.part_count > 1 ||
      task.job().suite->books_whole_node) {
    add_rendezvous(task, environment);
  }
  // A wheel's RPATH beats LD_LIBRARY_PATH; only a library that is already loaded beats that.
  if (task.nccl() != nullptr && !task.nccl()->path.empty())
    environment.prepend("LD_PRELOAD", task.nccl()->path);
  environment.list_for_containers();
  return environment;
}

// False, with the outcome settled, if the command does not have what the cell names.
bool probe_agrees(const Task& task, const CellFolders& folders, const process::Environment& environment,
                  const process::RunLimits& limits) {
  if (!task.job().suite->probe) return true;
  constexpr std::size_t most_output_bytes = 1 << 20;
  std::string output;
  task.log.note("probe:");
  const process::Ending ending = run_command(
      task, *task.job().suite->probe, folders, environment, limits,
      [&](std::string_view bytes) { output += bytes.substr(0, most_output_bytes - output.size()); });
  if (ending.kind == process::Ending::Kind::stopped) return false;
  const std::string shortfall =
      ending.succeeded() ? take_probe_output(output, task.job(), task.outcome) : "the probe " + ending.text();
  if (!shortfall.empty()) task.outcome.conclude(Status::error, shortfall);
  if (shortfall.empty()) task.log.note("run:");
  return shortfall.empty();
}

// Puts failed tests in the log, where a cause may be found in them. Gives "2 of 9 tests failed, ...", or "".
std::string log_failed_tests(const Task& task) {
  constexpr std::size_t most_logged = 20;
  std::size_t failed = 0;
  std::string first;
  for (const TestCase& test : task.outcome.tests) {
    if (!test.is_failure()) continue;
    if (++failed == 1) first = test.name;
    if (failed > most_logged) continue;
    task.log.note("failed test: " + test.name);
    task.log.write(test.message + "\n" + test.text + "\n");
  }
  return failed == 0 ? ""
                     : fmt::format("{} of {} failed, first {}", failed,
                                   counted(task.outcome.tests.size(), "test"), first);
}

void judge_clean_exit(const Task& task, const LeftFiles& left) {
  const std::vector<TestCase>& tests = task.outcome.tests;
  if (!left.problem.empty()) return task.outcome.conclude(Status::error, left.problem);
  if (!left.has_junit || std::ranges::count(tests, TestCase::Result::passed, &TestCase::result) > 0) {
    return task.outcome.conclude(Status::passed, "");
  }
  if (tests.empty())
    return task.outcome.conclude(Status::unavailable, "the command's JUnit file lists no test");
  const std::string& why = tests.front().message;
  task.outcome.conclude(Status::unavailable, fmt::format("all of its tests were skipped ({}){}{}",
                                                         tests.size(), why.empty() ? "" : ": ", why));
}

void judge_command(const Task& task, const process::Ending& ending, const LeftFiles& left) {
  const Suite& suite = *task.job().suite;
  const std::string failed_tests = log_failed_tests(task);
  if (ending.kind == process::Ending::Kind::stopped) return;
  if (!ending.exit.trouble.empty())
    return task.outcome.conclude(Status::error, "the command " + ending.exit.trouble);
  if (ending.kind == process::Ending::Kind::timed_out) {
    return fail_by_log(task, Cause::timeout,
                       "the command was stopped at its timeout of " + duration_text(suite.timeout_seconds));
  }
  if (ending.kind == process::Ending::Kind::fell_silent) {
    return fail_by_log(task, Cause::timeout,
                       "the command was stopped after a silence of " + duration_text(suite.silence_seconds));
  }
  if (crashed(ending.exit)) return fail_by_log(task, Cause::crash, "the command " + ending.text());
  if (!failed_tests.empty()) return fail_by_log(task, Cause::test_failure, failed_tests);
  if (ending.succeeded()) return judge_clean_exit(task, left);
  fail_by_log(task, Cause::test_failure, "the command " + ending.text());
  constexpr int cannot_execute = 126;
  constexpr int not_found = 127;
  const bool nothing_ran =
      task.outcome.tests.empty() &&
      (left.has_junit || ending.exit.code == cannot_execute || ending.exit.code == not_found);
  if (nothing_ran && task.outcome.cause == Cause::test_failure) task.outcome.detail = nothing_ran_detail;
}

void check_nccl_version(const Task& task, const Version& loaded) {
  const Version& named = task.needs().nccl;
  if (!loaded.empty()) task.outcome.observed["nccl"] = loaded.text();
  if (named.empty()) return;
  if (!task.outcome.observed.contains("nccl")) task.outcome.declared["nccl"] = named.text();
  if (!loaded.empty() && !loaded.starts_with(named) && task.outcome.status == Status::passed) {
    task.outcome.conclude(Status::error,
                          fmt::format("the command ran NCCL {} where the cell names {}; it may have "
                                      "linked NCCL statically",
                                      loaded.text(), named.text()));
  }
}

// It is not stopped with the run: it may be all that can end a container.
std::string clean_up(const Task& task, const CellFolders& folders, const process::Environment& environment) {
  if (!task.job().suite->cleanup) return {};
  task.log.note("cleanup:");
  const process::Ending ending =
      run_command(task, *task.job().suite->cleanup, folders, environment, {cleanup_timeout_seconds});
  return ending.succeeded() ? "" : "the cleanup " + ending.text();
}

}  // namespace

void run_command_cell(const Task& task) {
  const Suite& suite = *task.job().suite;
  const CellFolders folders{task.folder / "files", task.setup_folder};
  std::filesystem::create_directory(folders.cell);
  CellEnvironment environment = environment_of_cell(task, folders);
  const process::RunLimits limits{suite.timeout_seconds, &task.link.stop, suite.silence_seconds,
                                  task.near_cpus()};

  std::optional<process::Ending> ending;
  diagnose::NcclEvidence nccl;
  const auto run = [&] { ending = run_command(task, *suite.run, folders, environment.variables(), limits); };
  try {
    // NCCL's log is turned on only after the probe, whose own use of NCCL proves nothing.
    if (probe_agrees(task, folders, environment.variables(), limits)) {
      if (task.nccl() != nullptr || task.needs().choice.names_anything()) {
        environment.log_nccl_to(folders.cell, "%h.%p");
        environment.list_for_containers();
        nccl = NcclLogs(folders.cell).during(run, task.folder / "nccl.log");
      } else {
        run();
      }
    }
  } catch (const std::exception&) {
    clean_up(task, folders, environment.variables());
    throw;
  }
  task.outcome.settings = environment.settings();
  const std::string cleanup_problem = clean_up(task, folders, environment.variables());
  const LeftFiles left = take_left_files(task, folders.cell);
  if (!ending) return;

  task.log.write(nccl.warnings);
  judge_command(task, *ending, left);
  apply_nccl_proof(nccl, task.assignment, task.outcome);
  check_nccl_version(task, nccl.version);
  if (!cleanup_problem.empty() && !fails_the_run(task.outcome.status) &&
      task.outcome.status != Status::cancelled) {
    task.outcome.conclude(Status::error, cleanup_problem);
  }
}

}  // namespace gauntlet::node
