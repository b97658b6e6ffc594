#include "run/minimize.hpp"

#include "cli/commands.hpp"
#include "cluster/session.hpp"

namespace gauntlet::cli {

Subcommand minimize_command(const std::string& program) {
  static RunOptions run{.program = program};
  static std::vector<std::string> candidates;
  static std::string format;
  std::vector<Option> options = run_options(run);
  options.push_back({.name = "--try",
                     .target = &candidates,
                     .value_name = "VAR=VALUE",
                     .help = "Settings to try (default: the usual switches of NCCL and CUDA)",
                     .takes_several = true});
  options.push_back(format_option(format, {"table", "json"}));
  return {"minimize", "Find the fewest settings that make a failing cell pass",
          "  gauntlet minimize matrix.yaml --only devices=8,graph=none\n"
          "  gauntlet minimize matrix.yaml --only devices=8 --try NCCL_SHM_DISABLE=1 NCCL_ALGO=Ring",
          options, [] {
            return with_cluster(
                [](Cluster& cluster) { return minimize_settings(cluster, run, candidates, format); });
          }};
}

}  // namespace gauntlet::cli
