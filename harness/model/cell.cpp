#include "model/cell.hpp"

#include <algorithm>
#include <cctype>

#include "model/masking/secrets.hpp"
#include "model/text.hpp"

namespace gauntlet::inline model {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (std::string_view(R"(\,=[]{})").find(letter) != std::string_view::npos) {
      result += {'\\', letter};
    } else if (const auto byte = static_cast<unsigned char>(letter); byte < 0x20 || byte == 0x7f) {
      constexpr std::string_view digits = "0123456789abcdef";
      result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    } else {
      result += letter;
    }
  }
  return result;
}

enum class Passwords { masked, kept };

std::string id_text(const Value& value, Passwords passwords = Passwords::masked) {
  if (value.kind == Value::Kind::scalar)
    return passwords == Passwords::kept ? escaped(value.text) : escaped(display_text(value));
  const bool is_object = value.kind == Value::Kind::object;
  std::vector<std::string> parts;
  parts.reserve(value.members.size());
  for (const auto& [key, member] : value.members) {
    parts.push_back(is_object ? escaped(key) + "=" + id_text(member, passwords) : id_text(member, passwords));
  }
  if (!is_object) return "[" + join(parts, ",") + "]";
  std::ranges::sort(parts);
  return "{" + join(parts, ",") + "}";
}

// A key may itself hold dots, so each name is tried against the start of the path.
template <typename SomeValue>
SomeValue* descend(std::string_view name, SomeValue& value, std::string_view path) {
  if (!equal_ignoring_case(name, path.substr(0, name.size()))) return nullptr;
  if (path.size() == name.size()) return &value;
  if (path[name.size()] != '.') return nullptr;
  for (auto& [key, member] : value.members) {
    if (SomeValue* found = descend(key, member, path.substr(name.size() + 1))) return found;
  }
  return nullptr;
}

void add_variables(std::string name, std::string_view key, const Value& value, std::vector<Variable>& all) {
  name += '_';
  for (const unsigned char letter : key) {
    const bool continues_character = (letter & 0xc0) == 0x80;
    if (!continues_character) name += std::isalnum(letter) ? static_cast<char>(std::toupper(letter)) : '_';
  }
  if (value.kind == Value::Kind::scalar) all.push_back({name, value.text});
  for (const auto& member : value.members) add_variables(name, member.key, member.value, all);
}

}  // namespace

std::string display_text(const Value& value) {
  if (value.kind != Value::Kind::scalar) return id_text(value);
  // Reports ask this for every value of every cell, and few are URLs.
  return value.text.find('@') == std::string::npos ? value.text : without_url_passwords(value.text);
}

std::string exact_text(const Value& value) {
  return value.kind == Value::Kind::scalar ? value.text : id_text(value, Passwords::kept);
}

AxisValue::AxisValue(std::string axis_name, Value its_value, SourcePosition its_position)
    : axis(std::move(axis_name)),
      value(std::move(its_value)),
      position(std::move(its_position)),
      id_term(escaped(axis) + "=" + id_text(value)) {}

std::shared_ptr<const AxisValue> scalar_axis(std::string axis, std::string text) {
  return std::make_shared<const AxisValue>(std::move(axis), Value{.text = std::move(text)});
}

const AxisValue* find_axis(const Axes& axes, std::string_view axis) {
  const auto found = std::ranges::find_if(axes, [&](const auto& entry) { return entry->axis == axis; });
  return found == axes.end() ? nullptr : found->get();
}

const Value* find_value(const AxisValue& axis, std::string_view path) {
  return descend(axis.axis, axis.value, path);
}

const Value* find_value(const Axes& axes, std::string_view path) {
  for (const auto& entry : axes) {
    if (const Value* found = find_value(*entry, path)) return found;
  }
  return nullptr;
}

Axes with_text(Axes axes, std::string_view path, const std::string& text) {
  for (auto& entry : axes) {
    if (descend(entry->axis, entry->value, path) == nullptr) continue;
    Value value = entry->value;
    *descend(entry->axis, value, path) = {.text = text};
    entry = std::make_shared<const AxisValue>(entry->axis, std::move(value), entry->position);
  }
  return axes;
}

std::string meaning_of(std::string_view path, const AxisMeanings& meanings) {
  for (const auto& [mapped, meaning] : meanings) {
    if (equal_ignoring_case(mapped, path)) return meaning;
  }
  return lower_case(path);
}

std::string_view path_with_meaning(const Axes& axes, const AxisMeanings& meanings, std::string_view meaning) {
  const auto has_scalar = [&](std::string_view path) {
    const Value* value = find_value(axes, path);
    return value != nullptr && value->kind == Value::Kind::scalar;
  };
  bool name_is_taken = false;
  for (const auto& [path, its_meaning] : meanings) {
    name_is_taken = name_is_taken || equal_ignoring_case(path, meaning);
    if (its_meaning == meaning && has_scalar(path)) return path;
  }
  return !name_is_taken && has_scalar(meaning) ? meaning : std::string_view{};
}

const Value* value_with_meaning(const Axes& axes, const AxisMeanings& meanings, std::string_view meaning) {
  const std::string_view path = path_with_meaning(axes, meanings, meaning);
  return path.empty() ? nullptr : find_value(axes, path);
}

Cell make_cell(std::string suite, Axes axes) {
  std::vector<const AxisValue*> sorted;
  sorted.reserve(axes.size());
  std::size_t length = suite.size() + 2;
  for (const auto& entry : axes) {
    sorted.push_back(entry.get());
    length += entry->id_term.size() + 1;
  }
  std::ranges::sort(sorted, {}, &AxisValue::axis);

  std::string id;
  id.reserve(length);
  id.append(suite).push_back('[');
  for (const AxisValue* entry : sorted) id.append(entry->id_term).push_back(',');
  if (!sorted.empty()) id.pop_back();
  id.push_back(']');
  return {std::move(id), std::move(suite), std::move(axes)};
}

std::vector<Variable> matrix_variables(const AxisValue& axis) {
  std::vector<Variable> variables;
  add_variables("MATRIX", axis.axis, axis.value, variables);
  return variables;
}

std::string variable_name(std::string_view path) {
  std::vector<Variable> variables;
  add_variables("MATRIX", path, {}, variables);
  return variables.front().name;
}

}  // namespace gauntlet::inline model
