#include "cli/commands.hpp"
#include "cluster/session.hpp"
#include "run/run_matrix.hpp"

namespace gauntlet::cli {

Subcommand run_command(const std::string& program) {
  static RunOptions run{.program = program};
  std::vector<Option> options = plan_options(run.plan);
  options.push_back({"--out", &run.out, "DIR", "The folder for results (default: results)"});
  options.push_back({.name = "--allow-unavailable",
                     .target = &run.allow_unavailable,
                     .help = "Exit 0 in spite of unavailable cells; with =COND, only of those that meet it",
                     .value_is_optional = true});
  return {"run", "Run a matrix and write its reports",
          "  gauntlet run matrix.yaml --share-gpus\n"
          "  mpirun --map-by ppr:1:node gauntlet run matrix.yaml --out results/nightly",
          options, [] { return with_cluster([](Cluster& cluster) { return run_matrix(cluster, run); }); }};
}

}  // namespace gauntlet::cli
