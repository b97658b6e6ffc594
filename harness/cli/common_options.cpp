#include "cli/commands.hpp"

namespace gauntlet::cli {

std::vector<Option> selection_options(Selection& selection) {
  return {{"FILE", &selection.file, "", "The matrix file"},
          {"--only", &selection.only, "COND",
           "Only cells that meet this condition, or have this id; repeat it for more"}};
}

std::vector<Option> plan_options(PlanRequest& request) {
  std::vector<Option> options = selection_options(request.selection);
  options.push_back({"--inventory", &request.inventory_file, "FILE",
                     "Take the cluster from this file instead of finding it"});
  options.push_back(
      {"--share-gpus", &request.share_gpus, "", "Let a cell's ranks share GPUs where there are too few"});
  options.push_back(
      {"--jobs,-j", &request.jobs, "N", "The most cells at once on a node (default: its CPUs)"});
  return options;
}

Option format_option(std::string& format, std::vector<std::string> choices) {
  format = choices.front();
  return {"--format", &format, "", "The form of the output", std::move(choices)};
}

}  // namespace gauntlet::cli
