#include "matrix/yaml/field.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace gauntlet::matrix {

using Kind = YamlNode::Kind;

bool Field::has(std::string_view key) const {
  return std::ranges::any_of(node_->entries, [&](const auto& entry) { return entry.key->text == key; });
}

const std::string& Field::text() const {
  expect(Kind::scalar, "must be one value; put it in quotes if it holds ': ' or starts with a bracket");
  return node_->text;
}

int Field::whole_number(int lowest, int highest) const {
  const auto number = parse_number<int>(text());
  if (!number || *number < lowest || *number > highest) {
    fail(fmt::format("must be a whole number from {} to {}", lowest, highest));
  }
  return *number;
}

bool Field::boolean() const {
  const std::string word = lower_case(text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  fail("must be true or false");
}

std::vector<Field> Field::items() const {
  if (!is(Kind::list)) return {*this};
  std::vector<Field> fields;
  fields.reserve(node_->items.size());
  for (const YamlTree& item : node_->items) fields.push_back({key_, *item, true});
  return fields;
}

std::vector<Field> Field::nonempty_items() const {
  if (is(Kind::list) && node_->items.empty()) fail("is an empty list; it needs at least one item");
  return items();
}

std::vector<Field> Field::members() const {
  expect(Kind::mapping, "must be a mapping of 'key: value' pairs");
  std::vector<Field> fields;
  fields.reserve(node_->entries.size());
  for (const auto& [key, value] : node_->entries) fields.push_back({key.get(), *value, false});
  return fields;
}

std::string Field::canonical_text() const {
  if (is(YamlNode::Kind::mapping)) {
    std::vector<std::string> parts;
    for (const Field& member : members()) {
      if (!member.is_extension())
        parts.push_back(fmt::format("{}:{}{}", member.key().size(), member.key(), member.canonical_text()));
    }
    std::ranges::sort(parts);
    return "{" + join(parts, "") + "}";
  }
  if (!is(YamlNode::Kind::list)) return fmt::format("{}:{}", node_->text.size(), node_->text);
  std::string text = "[";
  for (const Field& item : items()) text += item.canonical_text();
  return text + "]";
}

void Field::fail(std::string_view problem) const {
  const std::string name = key_ != nullptr ? fmt::format("'{}'", key()) : "the file";
  throw InputError(position(), fmt::format("{}{} {}", is_item_ ? "an item of " : "", name, problem));
}

void Field::fail_as_unknown(const std::vector<std::string_view>& known_keys) const {
  const std::string hint = suggestion(key(), known_keys);
  throw InputError(key_position(),
                   fmt::format("unknown key '{}'{}", key(),
                               hint.empty() ? "; the keys here are " + join(known_keys) : hint));
}

void Field::expect(Kind kind, std::string_view problem) const {
  if (!is(kind)) fail(is(Kind::empty) ? "has no value" : problem);
}

}  // namespace gauntlet::matrix
