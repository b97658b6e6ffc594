#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/input_error.hpp"

namespace gauntlet::inline model {

// An axis's value: text as it was typed, or an object or list of values.
struct Value {
  enum class Kind { scalar, list, object };
  struct Member;

  Kind kind = Kind::scalar;
  std::string text{};
  std::vector<Member> members;  // a list's keys are "0", "1", ...
};

struct Value::Member {
  std::string key;
  Value value;
};

// A scalar's text, or an object or list on one line with its keys sorted. A URL's password is `***`.
std::string display_text(const Value& value);

// The same with its passwords, for the cell's own command and nothing else.
std::string exact_text(const Value& value);

// One axis at one value. The cells that have it share it, which keeps a million cells small.
struct AxisValue {
  AxisValue(std::string axis_name, Value its_value, SourcePosition its_position = {});

  std::string axis;
  Value value;
  SourcePosition position;
  std::string id_term;  // "axis=value", escaped so that no two terms read alike, and without passwords
};

using Axes = std::vector<std::shared_ptr<const AxisValue>>;

std::shared_ptr<const AxisValue> scalar_axis(std::string axis, std::string text);
const AxisValue* find_axis(const Axes& axes, std::string_view axis);

// The value of "axis" or "axis.key.key", whatever the case of the names; null where there is none.
const Value* find_value(const Axes& axes, std::string_view path);
const Value* find_value(const AxisValue& axis, std::string_view path);

// The same axes, with this text in place of the value of "axis" or "axis.key".
Axes with_text(Axes axes, std::string_view path, const std::string& text);

// A suite's `axes`: from "axis" or "axis.key" to a meaning such as "cuda", or to "text" for none.
using AxisMeanings = std::map<std::string, std::string>;

inline constexpr std::string_view no_meaning = "text";

// What `axes` says of this path, or else the path itself in lower case, which may be the name of a meaning.
std::string meaning_of(std::string_view path, const AxisMeanings& meanings);

// The "axis" or "axis.key" whose scalar has this meaning, by `axes` or else by its own name; or "". It views
// one of the last two arguments.
std::string_view path_with_meaning(const Axes& axes, const AxisMeanings& meanings, std::string_view meaning);

// The value at that path; null where there is none.
const Value* value_with_meaning(const Axes& axes, const AxisMeanings& meanings, std::string_view meaning);

struct Cell {
  std::string id;
  std::string suite;
  Axes axes;  // in the order of the file
};

// The id is "suite[axis=value,...]" with the axes sorted, so it does not depend on their order.
Cell make_cell(std::string suite, Axes axes);

struct Variable {
  std::string name;
  std::string value;

  auto operator<=>(const Variable&) const = default;
};

// MATRIX_<AXIS> for a scalar, and MATRIX_<AXIS>_<KEY> for each scalar inside an object or list.
std::vector<Variable> matrix_variables(const AxisValue& axis);

// MATRIX_CUDA for "cuda", and MATRIX_TOOLS_CC for "tools.cc".
std::string variable_name(std::string_view path);

}  // namespace gauntlet::inline model
