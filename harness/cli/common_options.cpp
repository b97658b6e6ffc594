#include "cli/commands.hpp"

namespace gauntlet::cli {

std::vector<Option> selection_options(Selection& selection) {
  return {
      {"FILE", &selection.file, "", "The matrix file"},
      {"--only", &selection.only, "COND",
       "Only cells that meet this condition, or have this id; repeat it for more"},
      {"--cover", &selection.cover, "T", "Only enough cells to have every combination of T axis values"},
      {"--shard", &selection.shard, "I/N", "Only the I-th of N equal parts, from 1"},
      {"--share-gpus", &selection.share_gpus, "", "Let a cell's ranks share GPUs where there are too few"},
  };
}

std::vector<Option> plan_options(PlanRequest& request) {
  std::vector<Option> options = selection_options(request.selection);
  options.push_back({"--inventory", &request.inventory_file, "FILE",
                     "Take the cluster from this file instead of finding it"});
  options.push_back(
      {"--jobs,-j", &request.jobs, "N", "The most cells at once on a node (default: its CPUs)"});
  return options;
}

std::vector<Option> run_options(RunOptions& run) {
  std::vector<Option> options = plan_options(run.plan);
  options.push_back({"--out", &run.out, "DIR", "The folder for results (default: results)"});
  options.push_back({"--repeat", &run.repeat, "N", "Run each cell N times; any failure fails it"});
  options.push_back({"--max-time", &run.max_time, "TIME", "Stop after this long, such as 45m"});
  options.push_back(allow_unavailable_option(run));
  return options;
}

Option allow_unavailable_option(RunOptions& run) {
  return {.name = "--allow-unavailable",
          .target = &run.allow_unavailable,
          .help = "Exit 0 in spite of unavailable cells; with =COND, only of those that meet it",
          .value_is_optional = true};
}

Option format_option(std::string& format, std::vector<std::string> choices) {
  format = choices.front();
  return {"--format", &format, "", "The form of the output", std::move(choices)};
}

}  // namespace gauntlet::cli
