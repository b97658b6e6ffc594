#include "matrix/file/suite_draft.hpp"

#include <fmt/format.h>

#include <array>

#include "matrix/checks/placeholder_checks.hpp"
#include "matrix/yaml/quantities.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

void read_setup_command(const Field& field, SuiteDraft& draft) {
  draft.suite.setup->run = read_command(field, draft);
}

void read_per(const Field& field, SuiteDraft& draft) {
  draft.setup_axes = field.items();
  for (const Field& axis : draft.setup_axes) draft.suite.setup->per.push_back(axis.text());
}

void read_key_files(const Field& field, SuiteDraft& draft) {
  for (const Field& file : field.nonempty_items()) {
    draft.suite.setup->key_files.push_back(file.text());
    draft.templates.push_back(file);
  }
}

constexpr auto setup_keys = std::to_array<KeyReader<SuiteDraft>>({
    {"run", read_setup_command},
    {"per", read_per},
    {"key", read_key_files},
    {"timeout",
     [](const Field& field, SuiteDraft& draft) { draft.suite.setup->timeout_seconds = read_seconds(field); }},
});

}  // namespace

std::string read_script(const Field& field) {
  const std::string_view script = trim(field.text());
  if (script.empty() || field.is_null()) field.fail("is empty");
  refuse_placeholders(field);
  return std::string(script);
}

Command read_command(const Field& field, SuiteDraft& draft) {
  if (!field.is(YamlNode::Kind::list)) return {.script = read_script(field)};
  Command command;
  for (const Field& word : field.nonempty_items()) {
    command.words.push_back(word.text());
    draft.templates.push_back(word);
  }
  if (command.words.front().empty()) field.fail("starts with an empty word instead of a program");
  return command;
}

double read_seconds(const Field& field) {
  const auto seconds = parse_seconds(field.text());
  if (!seconds || *seconds <= 0 || *seconds > limits::timeout_days * 24 * 60 * 60) {
    field.fail(fmt::format("must be a time such as 90s, 10m or 1h30m, above zero and at most {} days",
                           limits::timeout_days));
  }
  return *seconds;
}

void read_setup(const Field& field, SuiteDraft& draft) {
  draft.suite.setup.emplace();
  const std::size_t earlier_templates = draft.templates.size();
  if (field.is(YamlNode::Kind::mapping)) {
    read_members(field, setup_keys, draft);
    if (!field.has("run")) field.fail("needs a 'run'");
  } else {
    read_setup_command(field, draft);
  }
  draft.setup_templates.assign(draft.templates.begin() + static_cast<std::ptrdiff_t>(earlier_templates),
                               draft.templates.end());
}

void check_references(const SuiteDraft& draft, const ValuePaths& axes) {
  const auto require_axis = [&](const Field& field, std::string_view axis) {
    if (!axes.contains(axis))
      field.fail(fmt::format("names '{}', which is no axis of this suite{}", axis, axes.advice(axis)));
  };
  for (const Field& text : draft.templates) check_placeholders(text, axes, draft.suite.setup.has_value());
  Axes values = draft.definition.matrix.possible_values();
  for (const auto& [field, sense] : draft.conditions) {
    Condition condition = Condition::parse(field.text());
    condition.use_meanings(draft.suite.name, draft.suite.axis_meanings);
    for (const std::string& axis : condition.axes()) {
      if (!equal_ignoring_case(axis, "suite")) require_axis(field, axis);
    }
    if (const std::string term = condition.absent_value(values, sense); !term.empty())
      field.fail(fmt::format("names {}, which no cell of this suite has", term));
    // The rule would silently leave that cell out.
    if (const std::string value = sense == Condition::Sense::equal ? condition.unordered_value(values) : "";
        !value.empty())
      field.fail(
          fmt::format("has a range, and {} is neither in it nor outside; list the values with '='", value));
  }

  for (const Field& field : draft.setup_axes) {
    require_axis(field, field.text());
    const auto is_named = [&](const auto& value) { return equal_ignoring_case(value->axis, field.text()); };
    if (std::ranges::none_of(values, is_named)) field.fail("must name a whole axis, not a key of one");
  }
  std::erase_if(values, [&](const auto& value) {
    return std::ranges::none_of(
        draft.setup_axes, [&](const Field& per) { return equal_ignoring_case(value->axis, per.text()); });
  });
  const ValuePaths per(values);
  for (const Field& text : draft.setup_templates) {
    for (const std::string_view axis : placeholder_axes(text.text())) {
      if (!per.contains(axis))
        text.fail(fmt::format("uses the axis '{}', so add that to the set-up's 'per'", axis));
    }
  }
}

}  // namespace gauntlet::matrix
