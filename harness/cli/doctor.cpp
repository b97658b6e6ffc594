#include "cli/commands.hpp"
#include "cluster/session.hpp"
#include "run/inspect.hpp"

namespace gauntlet::cli {

Subcommand doctor_command() {
  static std::string format;
  return {"doctor",
          "List the GPUs, drivers, toolkits and NCCLs that are found",
          "  gauntlet doctor\n"
          "  mpirun --map-by ppr:1:node gauntlet doctor --format json > cluster.json",
          {format_option(format, {"table", "json"})},
          [] {
            return with_cluster([](Cluster& cluster) {
              print_inventory(cluster, format);
              return 0;
            });
          }};
}

}  // namespace gauntlet::cli
