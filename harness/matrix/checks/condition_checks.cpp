#include "matrix/checks/condition_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "matrix/file/value_paths.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

ValuePaths paths_of(const std::vector<Cell>& cells) {
  ValuePaths paths({scalar_axis("suite", "")});
  std::unordered_set<const AxisValue*> seen;
  for (const Cell& cell : cells) {
    for (const auto& value : cell.axes) {
      if (seen.insert(value.get()).second) paths.add(*value);
    }
  }
  return paths;
}

}  // namespace

void check_axes_exist(const std::vector<Condition>& conditions, const std::vector<Cell>& cells) {
  for (const Condition& condition : conditions) {
    for (const std::string& axis : condition.axes()) {
      const auto has_axis = [&](const Cell& cell) { return find_value(cell.axes, axis) != nullptr; };
      if (equal_ignoring_case(axis, "suite") || std::ranges::any_of(cells, has_axis)) continue;
      throw InputError(fmt::format("in the condition '{}': no cell has the axis '{}'{}", condition.text(),
                                   axis, paths_of(cells).advice(axis)));
    }
  }
}

}  // namespace gauntlet::matrix
