#include "cli/commands.hpp"
#include "cluster/session.hpp"
#include "run/fill_cache.hpp"

namespace gauntlet::cli {

Subcommand build_command() {
  static RunOptions build;
  std::vector<Option> options = plan_options(build.plan);
  options.push_back(allow_unavailable_option(build));
  return {"build", "Fill the cache with a matrix's workers and set-ups; needs no GPU",
          "  gauntlet build matrix.yaml\n"
          "  GAUNTLET_CACHE_DIR=cache gauntlet build matrix.yaml --inventory gpu-runners.yaml",
          options, [] { return with_cluster([](Cluster& cluster) { return fill_cache(cluster, build); }); }};
}

}  // namespace gauntlet::cli
