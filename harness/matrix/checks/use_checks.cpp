#include "matrix/checks/use_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "matrix/checks/placeholder_checks.hpp"
#include "matrix/expand/axis_meanings.hpp"
#include "matrix/file/axes_key.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

bool mentions(std::string_view script, std::string_view variable) {
  for (auto at = script.find(variable); at != std::string_view::npos; at = script.find(variable, at + 1)) {
    const std::size_t end = at + variable.size();
    if (end == script.size() ||
        (std::isalnum(static_cast<unsigned char>(script[end])) == 0 && script[end] != '_'))
      return true;
  }
  return false;
}

bool is_used(std::string_view path, const SuiteDefinition& definition) {
  const Suite& suite = *definition.suite;
  const auto overlaps = [&](std::string_view other) {
    return equal_ignoring_case(other, path) || is_inside(other, path) || is_inside(path, other);
  };
  for (const Variable& variable : suite.env) {
    if (std::ranges::any_of(placeholder_axes(variable.value), overlaps)) return true;
  }
  if (suite.setup && std::ranges::any_of(suite.setup->per, overlaps)) return true;
  // By any value of the axis, because its objects need not all have the same keys.
  return std::ranges::any_of(definition.matrix.possible_values(), [&](const auto& value) {
    return std::ranges::any_of(scalars_of(*value), [&](const Scalar& scalar) {
      return overlaps(scalar.path) && mentions(suite.activate, variable_name(scalar.path));
    });
  });
}

}  // namespace

void UseChecks::check(const AxisValue& axis, bool has_meaning) {
  if (!has_meaning) return require_use(axis.axis, axis);
  if (axis.value.kind == Value::Kind::scalar) return;
  for (const Scalar& key : scalars_of(axis)) {
    if (!is_mapped(key.path, definition_->suite->axis_meanings)) require_use(key.path, axis);
  }
}

void UseChecks::require_use(const std::string& path, const AxisValue& axis) {
  if (!used_paths_.insert(path).second || is_used(path, *definition_)) return;
  const bool is_key = path != axis.axis;
  const bool is_text = is_mapped(path, definition_->suite->axis_meanings);
  const std::string hint = is_key || is_text ? "" : suggestion(path, meaning_names(true));
  throw InputError(
      axis.position,
      fmt::format("the {} '{}' means nothing to built-in kernels{} Give it a meaning under 'axes'{}. "
                  "If it is your own, use it in 'env', or as ${} in 'activate'.",
                  is_key ? "key" : "axis", path, hint.empty() ? "." : hint,
                  is_key ? ", or 'text' if it is only a label" : "", variable_name(path)));
}

}  // namespace gauntlet::matrix
