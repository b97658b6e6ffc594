#include "results/storage/json_parser.hpp"

#include <fmt/format.h>

#include "results/storage/migration.hpp"

namespace gauntlet::results {
namespace {

[[noreturn]] void refuse_value(JsonParser::Element json, std::string_view what) {
  throw std::runtime_error(fmt::format("{} is not {}", shortened(simdjson::minify(json), 100), what));
}

template <typename Enum>
void find_name(JsonParser::Element json, std::span<const std::string_view> names, std::string_view what,
               Enum& field) {
  const auto found = std::ranges::find(names, std::string_view(json));
  if (found == names.end()) refuse_value(json, what);
  field = static_cast<Enum>(found - names.begin());
}

}  // namespace

void JsonParser::read_name(Element json, Status& status) {
  find_name(json, status_names, "a status", status);
}

void JsonParser::read_name(Element json, Cause& cause) {
  find_name(json, cause_names, "a cause", cause);
}

void JsonParser::read_name(Element json, GpuUse& use) {
  find_name(json, gpu_use_names, "a use of GPUs", use);
}

void JsonParser::read_name(Element json, ProblemKind& kind) {
  find_name(json, problem_kind_names, "a kind of problem", kind);
}

void JsonParser::read_name(Element json, Excuse& excuse) {
  find_name(json, excuse_names, "an excuse", excuse);
}

void JsonParser::read_name(Element json, TestCase::Result& result) {
  find_name(json, test_result_names, "a test's result", result);
}

void JsonParser::read_text(Element json, Version& version) {
  const std::string_view text = json;
  version = Version::parse(text).value_or(Version{});
  if (version.empty() && !text.empty()) refuse_value(json, "a version");
}

void JsonParser::read_text(Element json, Target& target) {
  const auto parsed = Target::parse(std::string_view(json));
  if (!parsed) refuse_value(json, "an architecture");
  target = *parsed;
}

void JsonParser::read(Element json, Value& value) {
  if (json.is_array()) {
    value = {.kind = Value::Kind::list};
    for (const Element member : simdjson::dom::array(json))
      read(member, value.members.emplace_back(std::to_string(value.members.size()), Value{}).value);
  } else if (json.is_object()) {
    value = {.kind = Value::Kind::object};
    for (const auto [key, member] : simdjson::dom::object(json))
      read(member, value.members.emplace_back(std::string(key), Value{}).value);
  } else {
    value = {.text = std::string(std::string_view(json))};
  }
}

void JsonParser::read(Element json, TestList& tests) {
  TestList::Builder builder;
  for (const Element member : simdjson::dom::array(json)) {
    TestCase test;
    read(member, test);
    builder.add(std::move(test));
  }
  tests = std::move(builder).finish();
}

void JsonParser::read_run(Element json, RunInfo& info) {
  read(json, info = {});
  if (json["share_gpus"].error() != simdjson::SUCCESS) migrate_settings(info);
}

void JsonParser::read(Element json, Axes& axes) {
  const simdjson::dom::object object = json;
  axes.reserve(object.size());
  std::string key;
  for (const auto [axis, member] : object) {
    key.assign(axis).push_back('\0');
    member.is_string() ? key.append("=").append(std::string_view(member))
                       : key.append(simdjson::minify(member));
    auto& shared = axis_values_[key];
    if (!shared) {
      Value value;
      read(member, value);
      shared = std::make_shared<const AxisValue>(std::string(axis), std::move(value));
    }
    axes.push_back(shared);
  }
}

void check_format(JsonParser::Element json) {
  if (const std::int64_t format = json["format"]; format > results_format) {
    throw std::runtime_error(
        fmt::format("the results have format {}, and this Gauntlet reads up to {}; use a newer one", format,
                    results_format));
  }
}

}  // namespace gauntlet::results
