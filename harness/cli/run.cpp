#include "cli/commands.hpp"
#include "cluster/session.hpp"
#include "run/run_matrix.hpp"

namespace gauntlet::cli {

Subcommand run_command(const std::string& program) {
  static RunOptions run{.program = program};
  std::vector<Option> options = run_options(run);
  options.insert(
      options.end(),
      {
          {"--resume", &run.resume, "",
           "Keep the results in the folder, and run only the cells that have none"},
          {"--rerun-failed", &run.rerun_failed, "DIR", "Only the cells that failed in that run"},
          {"--fail-fast", &run.fail_fast, "", "Stop at the first failure"},
          {"--explain", &run.explain, "",
           "Run the few more cells that decide between explanations of a failure"},
          {"--require-inventory", &run.required_inventory, "FILE",
           "Fail for each node or GPU of this file that is missing, lost or quarantined"},
          {"--label", &run.labels, "KEY=VALUE", "Record this with the run, for tables; repeat it for more"},
          {"--baseline", &run.baseline, "DIR",
           "Fail for what is slower than in that run, or no longer tested"},
          {"--tolerance", &run.tolerance, "PERCENT",
           "How much slower than the baseline is too slow (default: 10)"},
      });
  return {"run", "Run a matrix and write its reports",
          "  gauntlet run matrix.yaml --share-gpus\n"
          "  gauntlet run matrix.yaml --cover 2 --shard 1/4 --fail-fast\n"
          "  mpirun --map-by ppr:1:node gauntlet run matrix.yaml --out results/nightly",
          options, [] { return with_cluster([](Cluster& cluster) { return run_matrix(cluster, run); }); }};
}

}  // namespace gauntlet::cli
