#include "cli/commands.hpp"
#include "cluster/session.hpp"
#include "run/first_matrix.hpp"

namespace gauntlet::cli {

Subcommand init_command() {
  static std::string file = "gauntlet.yaml";
  return {"init",
          "Write a starting matrix for this machine",
          "  gauntlet init\n"
          "  gauntlet init ci/gpu.yaml",
          {{.name = "FILE",
            .target = &file,
            .help = "Where to write it (default: gauntlet.yaml)",
            .value_is_optional = true}},
          [] {
            return with_cluster([](Cluster& cluster) {
              write_first_matrix(cluster, file);
              return 0;
            });
          }};
}

}  // namespace gauntlet::cli
