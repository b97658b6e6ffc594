#include "run/run_matrix.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "node/launcher.hpp"
#include "report/github.hpp"
#include "report/summary.hpp"
#include "results/compare.hpp"
#include "run/coordinator.hpp"
#include "run/durations.hpp"
#include "run/explain.hpp"
#include "run/publish.hpp"
#include "run/resume.hpp"
#include "run/run_info.hpp"

namespace gauntlet {
namespace {

std::string opening_line(const Plan& plan, std::size_t to_run) {
  std::size_t gpus = 0;
  for (const NodeInventory& node : plan.inventory.nodes) gpus += node.gpus.size();
  return fmt::format("Running {} of {} on {} with {}{}", to_run, counted(plan.jobs.size(), "cell"),
                     counted(plan.inventory.nodes.size(), "node"), counted(gpus, "GPU"),
                     plan.inventory.declared ? " (declared)" : "");
}

// It is read before anything runs, and before this run's folder is cleared: they may be the same.
class Baseline {
 public:
  explicit Baseline(const RunOptions& options) {
    if (!options.baseline.empty()) record_ = read_results(options.baseline);
    if (options.tolerance.empty()) return;
    tolerance_percent_ = parse_number<double>(options.tolerance).value_or(-1);
    if (!(tolerance_percent_ >= 0)) throw InputError("--tolerance takes a percentage, such as 10");
  }

  // A cell that got slower fails as such. Other regressions fail the run as a whole.
  void judge(RunRecord& record, ResultsFolder& folder) const {
    if (!record_) return;
    for (const Change& change : compare(*record_, record, tolerance_percent_).changes) {
      if (change.kind == Change::Kind::slower && change.cell) {
        CellResult& result = record.cells[*change.cell];
        if (fails_the_run(result.outcome.status)) continue;
        result.outcome.fail(Cause::too_slow, "against the baseline, " + change.sentence);
        folder.add_result(result);
      } else if (change.is_regression() &&
                 !(change.cell && fails_the_run(record.cells[*change.cell].outcome.status))) {
        record.info.regressions.push_back(change.sentence);
      }
    }
  }

 private:
  std::optional<RunRecord> record_;
  double tolerance_percent_ = default_tolerance_percent;
};

void tell_github(const RunRecord& record, const ResultsFolder& folder) {
  const Environment environment = Environment::current();
  if (environment.get("GITHUB_ACTIONS") == "true") std::fputs(github_annotations(record).c_str(), stdout);
  const std::string step_summary = environment.get("GITHUB_STEP_SUMMARY");
  if (step_summary.empty()) return;
  try {
    AppendedFile(step_summary).write(read_if_present(folder.path() / "summary.md"));
  } catch (const std::system_error& error) {
    // The first rank may be on a node that cannot see the runner's files, which says nothing about the cells.
    fmt::print(stderr, "gauntlet: no step summary: {}\n", error.what());
  }
}

}  // namespace

int run_matrix(Cluster& cluster, const RunOptions& options) {
  const auto began = Clock::now();
  const RunRules rules = rules_of(options);
  const Baseline baseline(options);
  const std::filesystem::path out = std::filesystem::absolute(options.out).lexically_normal();
  Selector selector(options.plan.selection);
  const Plan plan = plan_run(cluster, selector, options.plan, out);
  RunRecord record = first_record(plan, options);
  allow_unavailable(selector, options.allow_unavailable, record.cells);

  ResultsFolder folder(out);
  if (options.resume && folder.has_journal()) {
    take_over(read_results(out), record);
  } else {
    folder.move_aside();
  }
  folder.begin(record);

  Durations durations(options.plan.selection.file);
  std::vector<double> expected_seconds = durations.expected_seconds(plan.jobs);
  std::size_t to_run = 0;
  for (std::size_t job = 0; job < plan.jobs.size(); ++job) {
    if (record.cells[job].outcome.status == Status::cancelled) {
      ++to_run;
    } else {
      expected_seconds[job] = -1;
    }
  }
  Progress progress(stdout, watched_columns(), to_run);
  progress.say(opening_line(plan, to_run));
  const RunContext context{cluster, record.info, folder, progress, rules};
  Coordinator(context, plan.jobs, expected_seconds, record.cells).run();
  if (options.explain) run_deciding_cells(context, selector, plan, record);
  progress.clear();

  cluster.begin_quitting();  // the workers free their GPUs while the reports are written
  baseline.judge(record, folder);
  add_findings(record);
  record.info.seconds += seconds_since(began);
  folder.end(record);
  durations.store(record.cells);
  std::fputs(closing_summary(record, options.out).c_str(), stdout);
  tell_github(record, folder);
  return verdict_of(record).exit_code;
}

}  // namespace gauntlet
