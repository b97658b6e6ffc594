#include "matrix/file/verdict_keys.hpp"

#include <array>
#include <cmath>

#include "matrix/yaml/quantities.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

Condition read_condition(const Field& field) {
  const std::string& text = field.text();
  try {
    return Condition::parse(text);
  } catch (const InputError& error) {
    throw InputError(field.position(), error.what());
  }
}

Cause read_cause(const Field& field) {
  std::string name = lower_case(field.text());
  std::ranges::replace(name, '_', '-');
  const auto cause = parse_cause(name);
  if (cause) return *cause;
  const std::string hint = suggestion(name, {cause_names.begin(), cause_names.end()});
  field.fail("names no cause" + (hint.empty() ? "; there are " + join(cause_names) : hint));
}

double read_bound(const Field& field) {
  const auto number = parse_number<double>(field.text());
  if (!number || !std::isfinite(*number)) field.fail("must be a number, in the metric's own unit");
  return *number;
}

void read_required_size(const Field& field, Requirement& requirement) {
  const auto bytes = parse_bytes(field.text());
  if (!bytes) field.fail("must be one of the suite's sizes, such as 1GiB");
  requirement.labels["size"] = std::to_string(std::llround(*bytes));
}

constexpr auto expectation_keys = std::to_array<KeyReader<Expectation>>({
    {"when", [](auto& field, auto& rule) { rule.when = read_condition(field); }},
    {"cause", [](auto& field, auto& rule) { rule.cause = read_cause(field); }},
    {"reason", [](auto& field, auto& rule) { rule.reason = field.text(); }},
    {"intermittent", [](auto& field, auto& rule) { rule.intermittent = field.boolean(); }},
});

constexpr auto requirement_keys = std::to_array<KeyReader<Requirement>>({
    {"when", [](auto& field, auto& rule) { rule.when = read_condition(field); }},
    {"metric", [](auto& field, auto& rule) { rule.metric = field.text(); }},
    {"size", read_required_size},
    {"min", [](auto& field, auto& rule) { rule.least = read_bound(field); }},
    {"max", [](auto& field, auto& rule) { rule.most = read_bound(field); }},
});

constexpr auto cause_rule_keys = std::to_array<KeyReader<CauseRule>>({
    {"pattern", [](auto& field, auto& rule) { rule.pattern = field.text(); }},
    {"cause", [](auto& field, auto& rule) { rule.cause = read_cause(field); }},
    {"detail", [](auto& field, auto& rule) { rule.detail = field.text(); }},
    {"advice", [](auto& field, auto& rule) { rule.advice = field.text(); }},
});

void note_condition(const Field& rule, Condition::Sense weakened_by, SuiteDraft& draft) {
  for (const Field& member : rule.members()) {
    if (member.key() == "when") draft.conditions.emplace_back(member, weakened_by);
  }
}

}  // namespace

void read_expectations(const Field& field, SuiteDraft& draft) {
  for (const Field& item : field.items()) {
    read_members(item, expectation_keys, draft.suite.expectations.emplace_back());
    note_condition(item, Condition::Sense::different, draft);
  }
}

void read_requirements(const Field& field, SuiteDraft& draft) {
  for (const Field& item : field.items()) {
    Requirement& requirement = draft.suite.requirements.emplace_back();
    read_members(item, requirement_keys, requirement);
    if (requirement.metric.empty()) item.fail("needs a 'metric'");
    if (!requirement.least && !requirement.most) item.fail("needs a 'min' or a 'max'");
    note_condition(item, Condition::Sense::equal, draft);
  }
}

std::vector<CauseRule> read_cause_rules(const Field& field) {
  std::vector<CauseRule> rules;
  for (const Field& item : field.items()) {
    read_members(item, cause_rule_keys, rules.emplace_back());
    if (rules.back().pattern.empty() || !item.has("cause")) item.fail("needs a 'pattern' and a 'cause'");
  }
  return rules;
}

std::vector<CauseRule> load_cause_rules(const std::filesystem::path& path) {
  const YamlTree tree =
      parse_yaml(path, read_input_file(path, limits::matrix_file_bytes), limits::matrix_file_bytes);
  const Field root(*tree);
  for (const Field& member : root.is(YamlNode::Kind::mapping) ? root.members() : std::vector<Field>{}) {
    if (member.key() == "causes") return read_cause_rules(member);
  }
  return read_cause_rules(root);
}

}  // namespace gauntlet::matrix
