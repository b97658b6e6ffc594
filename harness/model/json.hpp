#pragma once

// JSON for any struct that lists its fields in a function `describe(visitor, value)`, so that reading
// and writing cannot drift apart. A field is visited as visitor("name", field), which leaves it out
// while it is empty, or as visitor.always("name", field).

#include <nlohmann/json.hpp>

#include "model/job.hpp"
#include "model/outcome.hpp"

namespace gauntlet::inline model {

using Json = nlohmann::ordered_json;

// Compact, with bytes that are not UTF-8 replaced.
std::string json_text(const Json& json, int indent = -1);

void to_json(Json& json, const Version& version);
void from_json(const Json& json, Version& version);
void to_json(Json& json, const Target& target);
void from_json(const Json& json, Target& target);
void to_json(Json& json, Status status);
void from_json(const Json& json, Status& status);
void to_json(Json& json, Cause cause);
void from_json(const Json& json, Cause& cause);
void to_json(Json& json, GpuUse use);
void from_json(const Json& json, GpuUse& use);
void to_json(Json& json, const Value& value);
void from_json(const Json& json, Value& value);

// {"axis": value, ...}
void to_json(Json& json, const Axes& axes);
void from_json(const Json& json, Axes& axes);

// Whether a field that is not always written is left out.
template <typename Field>
bool is_left_out(const Field& field) {
  if constexpr (requires { field.empty(); }) {
    return field.empty();
  } else if constexpr (std::is_arithmetic_v<Field>) {
    return field == Field{};
  } else if constexpr (requires { !field; }) {
    return !field;
  } else {
    return false;
  }
}

class JsonWriter {
 public:
  static constexpr bool reads = false;

  explicit JsonWriter(Json& object) : fields_(object.get_ref<Json::object_t&>()) {}

  void operator()(const char* name, const auto& field) {
    if (!is_left_out(field)) always(name, field);
  }

  template <typename Field>
  void always(const char* name, const Field& field) {
    fields_.emplace_back(name, field);
  }

  template <typename Field>
  void always(const char* name, const std::optional<Field>& field) {
    fields_.emplace_back(name, field ? Json(*field) : Json());
  }

  template <typename Field>
  void always(const char* name, const std::shared_ptr<const Field>& field) {
    always(name, *field);
  }

 private:
  Json::object_t& fields_;
};

// Leaves a field as it is where the JSON lacks it, and ignores what it does not know.
class JsonReader {
 public:
  static constexpr bool reads = true;

  explicit JsonReader(const Json& object) : object_(object) {}

  template <typename Field>
  void operator()(const char* name, Field& field) {
    const auto found = object_.find(name);
    if (found != object_.end() && !found->is_null()) read(*found, field);
  }

  void always(const char* name, auto& field) { (*this)(name, field); }

 private:
  static void read(const Json& json, auto& field) { json.get_to(field); }

  template <typename Field>
  static void read(const Json& json, std::optional<Field>& field) {
    json.get_to(field.emplace());
  }

  template <typename Field>
  static void read(const Json& json, std::shared_ptr<const Field>& field) {
    field = std::make_shared<const Field>(json.get<Field>());
  }

  const Json& object_;
};

template <typename Struct>
concept Described = requires(JsonReader& reader, Struct& value) { describe(reader, value); };

template <Described Struct>
void to_json(Json& json, const Struct& value) {
  json = Json::object();
  JsonWriter writer(json);
  describe(writer, const_cast<Struct&>(value));  // one description serves both ways; the writer only reads
}

template <Described Struct>
void from_json(const Json& json, Struct& value) {
  JsonReader reader(json);
  describe(reader, value);
}

}  // namespace gauntlet::inline model
