#include "run/run_matrix.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "matrix/selection.hpp"
#include "model/text.hpp"
#include "node/launcher.hpp"
#include "report/summary.hpp"
#include "run/coordinator.hpp"
#include "run/selecting.hpp"

namespace gauntlet {
namespace {

constexpr double unknown_duration_seconds = 10;

// Never the whole environment, which holds a CI system's secrets.
std::map<std::string, std::string> inherited_settings() {
  std::map<std::string, std::string> settings;
  const Environment environment = Environment::current();
  for (const auto& [name, value] : environment.variables()) {
    if (name.starts_with("NCCL_") || name.starts_with("CUDA_")) settings[name] = value;
  }
  return settings;
}

std::string reproduce_prefix(const RunOptions& options) {
  const PlanRequest& plan = options.plan;
  std::string command =
      fmt::format("{} run {}", shell_quote(options.program), shell_quote(plan.selection.file));
  if (!plan.inventory_file.empty()) command += " --inventory " + shell_quote(plan.inventory_file);
  if (plan.share_gpus) command += " --share-gpus";
  return command;
}

void allow_unavailable(const std::vector<std::string>& texts, RunRecord& record) {
  const bool always = std::ranges::count(texts, "") > 0;
  std::vector<std::string> conditional = texts;
  std::erase(conditional, "");
  const std::vector<Condition> conditions = parse_conditions(conditional);
  for (CellResult& result : record.cells) {
    const auto holds = [&](const Condition& condition) { return condition.holds(result.cell); };
    result.may_be_unavailable = always || std::ranges::any_of(conditions, holds);
  }
}

RunRecord first_record(const Plan& plan, const RunOptions& options) {
  RunRecord record{{.version = GAUNTLET_VERSION,
                    .matrix_file = options.plan.selection.file,
                    .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                    .reproduce = reproduce_prefix(options),
                    .inventory = plan.inventory,
                    .environment = inherited_settings()}};
  record.cells.reserve(plan.jobs.size());
  for (const auto& [job, demand, obstacle] : plan.jobs) {
    CellResult& result =
        record.cells.emplace_back(job->cell, demand ? demand->nodes : std::max(1, job->needs.nodes),
                                  job->needs.gpu_use, job->needs.kernel.has_value());
    if (obstacle)
      result.outcome = {.status = obstacle->status, .detail = obstacle->detail, .reason = obstacle->reason};
  }
  allow_unavailable(options.allow_unavailable, record);
  return record;
}

std::string opening_line(const Plan& plan, std::size_t to_run) {
  std::size_t gpus = 0;
  for (const NodeInventory& node : plan.inventory.nodes) gpus += node.gpus.size();
  return fmt::format("Running {} of {} on {} with {}{}", to_run, counted(plan.jobs.size(), "cell"),
                     counted(plan.inventory.nodes.size(), "node"), counted(gpus, "GPU"),
                     plan.inventory.declared ? " (declared)" : "");
}

}  // namespace

int run_matrix(Cluster& cluster, const RunOptions& options) {
  const auto began = Clock::now();
  const std::filesystem::path out = std::filesystem::absolute(options.out).lexically_normal();
  const Plan plan = plan_run(cluster, options.plan, out);
  RunRecord record = first_record(plan, options);
  ResultsFolder folder(out);
  folder.begin(record);

  std::vector<double> expected_seconds(plan.jobs.size(), -1);
  std::size_t to_run = 0;
  for (std::size_t job = 0; job < plan.jobs.size(); ++job) {
    if (plan.jobs[job].obstacle) {
      folder.add_result(record.cells[job]);
    } else {
      expected_seconds[job] = unknown_duration_seconds;
      ++to_run;
    }
  }
  Progress progress(stdout, watched_columns(), to_run);
  progress.say(opening_line(plan, to_run));
  Coordinator(cluster, plan, options, expected_seconds, record, folder, progress).run();
  progress.clear();

  cluster.begin_quitting();  // the workers free their GPUs while the reports are written
  record.info.seconds = seconds_since(began);
  folder.end(record);
  std::fputs(closing_summary(record, options.out).c_str(), stdout);
  return verdict_of(record).exit_code;
}

}  // namespace gauntlet
