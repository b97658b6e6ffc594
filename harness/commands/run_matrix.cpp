#include "commands/run_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "commands/baseline.hpp"
#include "commands/explain.hpp"
#include "commands/findings.hpp"
#include "commands/rerun.hpp"
#include "commands/resume.hpp"
#include "commands/run_info.hpp"
#include "engine/engine.hpp"
#include "fleet/required_inventory.hpp"
#include "fleet/suspects.hpp"
#include "history/durations.hpp"
#include "history/reading.hpp"
#include "matrix/file/inventory_file.hpp"
#include "model/text.hpp"
#include "node/discover/launcher.hpp"
#include "report/terminal/github.hpp"
#include "report/terminal/summary.hpp"

namespace gauntlet::commands {
namespace {

std::string opening_line(const Plan& plan, std::size_t to_run) {
  std::size_t gpus = 0;
  for (const NodeInventory& node : plan.inventory.nodes) gpus += node.gpus.size();
  return fmt::format("Running {} of {} on {} with {}{}", to_run, counted(plan.jobs.size(), "cell"),
                     counted(plan.inventory.nodes.size(), "node"), counted(gpus, "GPU"),
                     plan.inventory.declared ? " (declared)" : "");
}

// Cells that have a result already, from the plan or from an earlier run, are not run.
std::vector<double> seconds_still_to_run(const Plan& plan, const results::RunRecord& record,
                                         const history::Durations& durations) {
  std::vector<double> seconds = durations.expected_seconds(plan.jobs);
  for (std::size_t job = 0; job < plan.jobs.size(); ++job) {
    if (record.cells[job].outcome.status != Status::cancelled) seconds[job] = -1;
  }
  return seconds;
}

void judge_units(const engine::RunContext& context, const Plan& plan, results::RunRecord& record) {
  fleet::FleetVerdict verdict = fleet::judge_fleet(
      plan.jobs, record.cells, plan.inventory, [&](const std::vector<schedule::PlannedJob>& jobs) {
        context.progress.say(fmt::format("Trying {} again with partners that are known to be good",
                                         counted(jobs.size(), "unit")));
        engine::RunContext apart = context;
        apart.rules = {.jobs = context.rules.jobs, .deadline = context.rules.deadline, .is_journaled = false};
        std::vector<results::CellResult> results(jobs.size());
        engine::Engine(apart, jobs, std::vector(jobs.size(), history::unknown_duration_seconds), results)
            .run();
        std::vector<Outcome> outcomes;
        outcomes.reserve(results.size());
        for (results::CellResult& result : results) outcomes.push_back(std::move(result.outcome));
        return outcomes;
      });
  for (const std::size_t job : verdict.changed) context.folder.add_result(record.cells[job]);
  record.info.suspects = std::move(verdict.suspects);
}

void add_shortfalls(const Inventory& required, results::RunRecord& record, history::ResultsFolder& folder) {
  for (results::CellResult& result : fleet::inventory_shortfalls(required, record)) {
    folder.add_cell(result);
    folder.add_result(result);
    record.cells.push_back(std::move(result));
  }
}

void tell_github(const results::RunRecord& record, const history::ResultsFolder& folder) {
  const process::Environment environment = process::Environment::current();
  if (environment.get("GITHUB_ACTIONS") == "true")
    std::fputs(report::github_annotations(record).c_str(), stdout);
  const std::string step_summary = environment.get("GITHUB_STEP_SUMMARY");
  if (step_summary.empty()) return;
  try {
    process::AppendedFile(step_summary).write(process::read_if_present(folder.path() / "summary.md"));
  } catch (const std::system_error& error) {
    // The first rank may be on a node that cannot see the runner's files, which says nothing about the cells.
    fmt::print(stderr, "gauntlet: no step summary: {}\n", error.what());
  }
}

}  // namespace

int run_matrix(cluster::Cluster& cluster, const RunOptions& options) {
  const auto began = process::Clock::now();
  const engine::RunRules rules = rules_of(options);
  const Baseline baseline(options);
  const Inventory required = options.required_inventory.empty()
                                 ? Inventory{}
                                 : matrix::load_inventory_file(options.required_inventory);
  const std::filesystem::path out = std::filesystem::absolute(options.out).lexically_normal();
  Selector selector(options.plan.selection);
  const Rerun rerun(options, selector);
  const Plan plan = plan_run(cluster, selector, options.plan, out);
  results::RunRecord record = first_record(plan, options);
  allow_unavailable(selector, options.allow_unavailable, record.cells);
  rerun.refuse_excuses(record.cells);

  std::ranges::move(fleet::inventory_shortfalls(required, record), std::back_inserter(record.cells));

  history::ResultsFolder folder(out);
  if (options.resume && folder.has_journal()) {
    take_over(history::read_stored_results(out), record);
  } else {
    folder.move_aside();
  }
  folder.begin(record);

  history::Durations durations(options.plan.selection.file);
  const std::vector<double> expected_seconds = seconds_still_to_run(plan, record, durations);
  const auto to_run = std::ranges::count_if(expected_seconds, [](double seconds) { return seconds >= 0; });
  report::Progress progress(stdout, node::watched_columns(), to_run);
  progress.say(opening_line(plan, to_run));
  const engine::RunContext context{cluster, record.info, folder, progress, rules};
  engine::Engine(context, plan.jobs, expected_seconds, record.cells).run();
  judge_units(context, plan, record);
  if (options.explain) run_deciding_cells(context, selector, plan, record);
  progress.clear();

  cluster.release_gpus();  // which takes a while, so it happens while the reports are written
  add_shortfalls(required, record, folder);
  baseline.judge(record, folder);
  add_findings(record);
  record.info.seconds += process::seconds_since(began);
  folder.end(record);
  durations.store(record.cells);
  std::fputs(report::closing_summary(record, options.out).c_str(), stdout);
  tell_github(record, folder);
  return results::verdict_of(record).exit_code;
}

}  // namespace gauntlet::commands
