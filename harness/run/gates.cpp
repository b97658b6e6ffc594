#include "run/gates.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace gauntlet {
namespace {

double number_of(const Gates& gates, const char* option, double otherwise) {
  const auto found = gates.find(option);
  if (found == gates.end()) return otherwise;
  return parse_number<double>(split(found->second, '%').front()).value_or(otherwise);
}

}  // namespace

Gates gates_of(const RunOptions& options) {
  Gates gates{{gate::repeat, options.repeat > 1 ? std::to_string(options.repeat) : ""},
              {gate::baseline, options.baseline},
              {gate::tolerance, options.tolerance},
              {gate::required_inventory, options.required_inventory}};
  std::erase_if(gates, [](const auto& one) { return one.second.empty(); });
  return gates;
}

void check_gates_kept(const RunInfo& earlier, const Gates& gates) {
  const auto growth = [&](const char* option, double otherwise) {
    return number_of(gates, option, otherwise) - number_of(earlier.gates, option, otherwise);
  };
  for (const auto& [option, value] : earlier.gates) {
    const bool is_weaker = (option == gate::repeat && growth(gate::repeat, 1) < 0) ||
                           (option == gate::tolerance && growth(gate::tolerance, 0) > 0);
    if (is_weaker || !gates.contains(option))
      throw InputError(fmt::format("the earlier run had {} {}; give that again", option, shell_quote(value)));
  }
}

}  // namespace gauntlet
