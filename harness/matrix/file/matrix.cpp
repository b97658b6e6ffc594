#include "matrix/file/matrix.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace gauntlet::matrix {

const MatrixAxis* MatrixBlock::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(axes, [&](const auto& axis) { return equal_ignoring_case(axis.name, name); });
  return found == axes.end() ? nullptr : &*found;
}

Axes Matrix::possible_values() const {
  Axes values;
  for (const MatrixBlock& block : blocks) {
    for (const MatrixAxis& axis : block.axes)
      values.insert(values.end(), axis.values.begin(), axis.values.end());
    for (const Axes& entry : block.include) values.insert(values.end(), entry.begin(), entry.end());
  }
  return values;
}

bool matches(const Value& pattern, const Value& value) {
  if (pattern.kind != value.kind || !equal_ignoring_case(pattern.text, value.text)) return false;
  return std::ranges::all_of(pattern.members, [&](const Value::Member& wanted) {
    return std::ranges::any_of(value.members, [&](const Value::Member& member) {
      return equal_ignoring_case(wanted.key, member.key) && matches(wanted.value, member.value);
    });
  });
}

}  // namespace gauntlet::matrix
