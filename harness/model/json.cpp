#include "model/json.hpp"

namespace gauntlet::inline model {
namespace {

template <typename Parsed>
Parsed checked(const std::optional<Parsed>& parsed, const Json& json, const std::string& what) {
  if (!parsed) throw std::runtime_error(json_text(json) + " is not " + what);
  return *parsed;
}

}  // namespace

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void to_json(Json& json, const Version& version) {
  json = version.text();
}

void from_json(const Json& json, Version& version) {
  const auto text = json.get<std::string>();
  version = text.empty() ? Version{} : checked(Version::parse(text), json, "a version");
}

void to_json(Json& json, const Target& target) {
  json = target.text();
}

void from_json(const Json& json, Target& target) {
  target = checked(Target::parse(json.get<std::string>()), json, "an architecture");
}

void to_json(Json& json, Status status) {
  json = name_of(status);
}

void from_json(const Json& json, Status& status) {
  status = checked(parse_status(json.get_ref<const std::string&>()), json, "a status");
}

void to_json(Json& json, Cause cause) {
  json = name_of(cause);
}

void from_json(const Json& json, Cause& cause) {
  cause = checked(parse_cause(json.get_ref<const std::string&>()), json, "a cause");
}

void to_json(Json& json, GpuUse use) {
  json = use == GpuUse::held ? "held" : use == GpuUse::hidden ? "hidden" : "inherited";
}

void from_json(const Json& json, GpuUse& use) {
  use = json == "held" ? GpuUse::held : json == "hidden" ? GpuUse::hidden : GpuUse::inherited;
}

void to_json(Json& json, const Value& value) {
  if (value.kind == Value::Kind::scalar) {
    json = value.text;
  } else if (value.kind == Value::Kind::list) {
    json = Json::array();
    for (const auto& member : value.members) json.emplace_back(member.value);
  } else {
    json = Json::object();
    for (const auto& member : value.members) json[member.key] = member.value;
  }
}

void from_json(const Json& json, Value& value) {
  if (!json.is_structured()) {
    value = {.text = json.get<std::string>()};
    return;
  }
  value = {.kind = json.is_array() ? Value::Kind::list : Value::Kind::object};
  for (const auto& member : json.items())
    value.members.push_back({member.key(), member.value().get<Value>()});
}

void to_json(Json& json, const Axes& axes) {
  json = Json::object();
  auto& fields = json.get_ref<Json::object_t&>();
  fields.reserve(axes.size());
  for (const auto& entry : axes) fields.emplace_back(entry->axis, entry->value);
}

void from_json(const Json& json, Axes& axes) {
  axes.clear();
  for (const auto& [axis, value] : json.get_ref<const Json::object_t&>()) {
    axes.push_back(std::make_shared<const AxisValue>(axis, value.get<Value>()));
  }
}

}  // namespace gauntlet::inline model
