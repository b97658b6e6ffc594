#include "cli/commands.hpp"
#include "run/inspect.hpp"

namespace gauntlet::cli {

Subcommand expand_command() {
  static Selection selection;
  static std::string format;
  std::vector<Option> options = selection_options(selection);
  options.push_back(format_option(format, {"table", "json", "github"}));
  return {"expand", "List a matrix's cells",
          "  gauntlet expand matrix.yaml\n"
          "  gauntlet expand matrix.yaml --only 'cuda>=13' --format json",
          options, [] {
            print_cells(selection, format);
            return 0;
          }};
}

}  // namespace gauntlet::cli
