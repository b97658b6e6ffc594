#include "cli/commands.hpp"
#include "run/comparing.hpp"

namespace gauntlet::cli {

Subcommand compare_command() {
  static std::string old_path;
  static std::string new_path;
  static std::string tolerance;
  return {"compare",
          "Say what broke, was fixed, slowed down or is no longer tested",
          "  gauntlet compare results/v1.2 results/v1.3\n"
          "  gauntlet compare release.json results --tolerance 5",
          {{"OLD", &old_path, "", "A folder of results, or a JSON report"},
           {"NEW", &new_path, "", "Likewise"},
           {"--tolerance", &tolerance, "PERCENT", "How much worse a metric may get (default: 10)"}},
          [] { return print_comparison(old_path, new_path, parse_tolerance(tolerance)); }};
}

}  // namespace gauntlet::cli
