#include "commands/gates.hpp"

#include <fmt/format.h>

#include "commands/reporting.hpp"
#include "model/text.hpp"

namespace gauntlet::commands {
namespace {

std::string value_of(const results::Gates& gates, const char* option) {
  return gates.contains(option) ? gates.at(option) : "";
}

int repeats_of(const results::Gates& gates) {
  return parse_number<int>(value_of(gates, results::gate::repeat)).value_or(1);
}

double tolerance_of(const results::Gates& gates) {
  return parse_tolerance(value_of(gates, results::gate::tolerance));
}

}  // namespace

results::Gates gates_of(const RunOptions& options) {
  results::Gates gates{{results::gate::repeat, options.repeat > 1 ? std::to_string(options.repeat) : ""},
                       {results::gate::baseline, options.baseline},
                       {results::gate::tolerance, options.tolerance},
                       {results::gate::required_inventory, options.required_inventory}};
  std::erase_if(gates, [](const auto& one) { return one.second.empty(); });
  return gates;
}

void check_gates_kept(const results::RunInfo& earlier, const results::Gates& gates) {
  const auto refuse = [](std::string_view option, const std::string& value) {
    throw InputError(fmt::format("the earlier run had {} {}; give that again", option, shell_quote(value)));
  };
  for (const auto& [option, value] : earlier.gates) {
    if (!gates.contains(option)) refuse(option, value);
  }
  if (repeats_of(gates) < repeats_of(earlier.gates))
    refuse(results::gate::repeat, earlier.gates.at(results::gate::repeat));
  if (tolerance_of(gates) > tolerance_of(earlier.gates))
    refuse(results::gate::tolerance, fmt::format("{:g}", tolerance_of(earlier.gates)));
}

}  // namespace gauntlet::commands
