#include "cli/commands.hpp"
#include "run/inspect.hpp"

namespace gauntlet::cli {

Subcommand diagnose_command() {
  static std::string log;
  static std::string rules;
  static std::string format;
  return {"diagnose",
          "Name the cause of the failure in any log",
          "  gauntlet diagnose job.log\n"
          "  kubectl logs trainer-0 | gauntlet diagnose - --format json",
          {{"LOG", &log, "", "The log, or - for standard input"},
           {"--rules", &rules, "FILE", "Your own rules, which are tried first"},
           format_option(format, {"table", "json"})},
          [] {
            print_diagnosis(log, rules, format);
            return 0;
          }};
}

}  // namespace gauntlet::cli
