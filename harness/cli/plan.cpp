#include "cli/commands.hpp"
#include "cluster/session.hpp"
#include "run/inspect.hpp"

namespace gauntlet::cli {

Subcommand plan_command() {
  static PlanRequest request;
  static std::string format;
  std::vector<Option> options = plan_options(request);
  options.push_back(format_option(format, {"table", "json"}));
  return {"plan", "Say what would run, and why the rest would not",
          "  gauntlet plan matrix.yaml\n"
          "  gauntlet plan matrix.yaml --inventory cluster.yaml --format json",
          options, [] {
            return with_cluster([](Cluster& cluster) {
              print_plan(cluster, request, format);
              return 0;
            });
          }};
}

}  // namespace gauntlet::cli
