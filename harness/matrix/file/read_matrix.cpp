#include "matrix/file/read_matrix.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "matrix/file/value_paths.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

using Kind = YamlNode::Kind;

// Names are looked up whatever their case, so two that differ only in case could not be told apart.
std::vector<Field> distinct_members(const Field& mapping) {
  std::vector<Field> members = mapping.members();
  std::set<std::string> keys;
  for (const Field& member : members) {
    if (keys.insert(lower_case(member.key())).second) continue;
    throw InputError(member.key_position(),
                     fmt::format("duplicate key '{}'; names in a matrix ignore case", member.key()));
  }
  return members;
}

Value read_value(const Field& field) {
  if (field.is(Kind::mapping)) {
    Value object{Value::Kind::object};
    for (const Field& member : distinct_members(field)) {
      object.members.push_back({std::string(member.key()), read_value(member)});
    }
    return object;
  }
  if (field.is(Kind::list)) {
    Value list{Value::Kind::list};
    for (const Field& item : field.items()) {
      list.members.push_back({std::to_string(list.members.size()), read_value(item)});
    }
    return list;
  }
  return {.text = field.text()};
}

std::shared_ptr<const AxisValue> read_axis_value(std::string_view axis, const Field& field) {
  return std::make_shared<const AxisValue>(std::string(axis), read_value(field), field.position());
}

// `excludes:` would otherwise be an axis of objects, and multiply the cells that it was meant to drop.
void refuse_misspelt_keyword(const Field& axis) {
  const std::string hint = suggestion(axis.key(), {"exclude", "include"});
  if (hint.empty() || !axis.nonempty_items().front().is(Kind::mapping)) return;
  throw InputError(axis.key_position(), fmt::format("'{}' would be an axis{}", axis.key(), hint));
}

MatrixAxis read_axis(const Field& field) {
  refuse_misspelt_keyword(field);
  if (field.is(Kind::mapping))
    field.fail("is inside 'matrix', so it is an axis and must be a list of values");
  if (field.is(Kind::scalar) && field.text().starts_with("${{"))
    field.fail("is an expression, which only GitHub can work out; list its values here");
  MatrixAxis axis{std::string(field.key())};
  std::unordered_map<std::string_view, const Value*> by_term;
  for (const Field& item : field.nonempty_items()) {
    auto value = read_axis_value(axis.name, item);
    const auto [first, is_new] = by_term.emplace(value->id_term, &value->value);
    // One that differs in a password is no repeat, and stays for the check that refuses it.
    if (is_new || exact_text(*first->second) != exact_text(value->value))
      axis.values.push_back(std::move(value));
  }
  return axis;
}

Axes read_entry(const Field& entry, const MatrixBlock& block) {
  Axes values;
  for (const Field& member : distinct_members(entry)) {
    const MatrixAxis* axis = block.find(member.key());
    values.push_back(read_axis_value(axis != nullptr ? axis->name : member.key(), member));
  }
  if (values.empty()) entry.fail("is empty; it needs at least one 'axis: value'");
  return values;
}

void check_exclusion(const Axes& entry, const ValuePaths& known) {
  for (const auto& pattern : entry) {
    const std::string missing = known.first_missing(ValuePaths({pattern}));
    if (missing.empty()) continue;
    if (pattern->value.kind == Value::Kind::list && known.contains(pattern->axis)) {
      throw InputError(pattern->position, "'exclude' takes one value for an axis; write an entry for each");
    }
    throw InputError(pattern->position,
                     fmt::format("'exclude' names '{}', which is not an axis of this matrix{}", missing,
                                 known.advice(missing)));
  }
}

void read_exclusions(const Field& list, MatrixBlock& block) {
  ValuePaths known;
  for (const MatrixAxis& axis : block.axes) {
    for (const auto& value : axis.values) known.add(*value);
  }
  for (const Field& entry : list.items())
    check_exclusion(block.exclude.emplace_back(read_entry(entry, block)), known);
}

void check_axis_count(const MatrixBlock& block) {
  std::set<std::string_view> names;
  for (const MatrixAxis& axis : block.axes) names.insert(axis.name);
  for (const Axes& entry : block.include) {
    for (const auto& value : entry) names.insert(value->axis);
  }
  if (names.empty()) throw InputError(block.position, "this matrix has no axis, so it has no cell");
  if (names.size() > limits::axes) {
    throw InputError(block.position,
                     fmt::format("this matrix has {} axes; the limit is {}", names.size(), limits::axes));
  }
}

MatrixBlock read_block(const Field& mapping) {
  MatrixBlock block{.position = mapping.position()};
  const std::vector<Field> members = distinct_members(mapping);
  for (const Field& member : members) {
    if (member.key() != "exclude" && member.key() != "include") block.axes.push_back(read_axis(member));
  }
  // Once now, too, because reading an entry searches the axes.
  if (!block.axes.empty()) check_axis_count(block);
  for (const Field& member : members) {
    if (member.key() == "exclude") read_exclusions(member, block);
    if (member.key() != "include") continue;
    for (const Field& entry : member.items()) block.include.push_back(read_entry(entry, block));
  }
  check_axis_count(block);
  return block;
}

}  // namespace

Matrix read_matrix(const Field& field) {
  Matrix matrix{.position = field.key_position()};
  for (const Field& block : field.nonempty_items()) matrix.blocks.push_back(read_block(block));
  return matrix;
}

}  // namespace gauntlet::matrix
