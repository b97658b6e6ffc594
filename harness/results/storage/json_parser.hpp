#pragma once

// Reads results through their `describe` functions with simdjson.

#include <simdjson.h>

#include <unordered_map>

#include "results/storage/json_fields.hpp"

namespace gauntlet::results {

class JsonParser {
 public:
  using Element = simdjson::dom::element;

  // Valid until the next call.
  Element parse(std::string_view text) { return parser_.parse(text.data(), text.size()).value(); }

  // Leaves a field as it is where the JSON lacks it, and ignores what it does not know.
  template <typename Field>
  void read(Element json, Field& field) {
    if constexpr (std::is_same_v<Field, std::string>) {
      field = std::string_view(json);
    } else if constexpr (std::is_same_v<Field, bool> || std::is_same_v<Field, double>) {
      field = Field(json);
    } else if constexpr (std::is_integral_v<Field>) {
      field = static_cast<Field>(json.get_int64().value());
    } else if constexpr (Described<Field>) {
      Members members{*this, json};
      describe(members, field);
    } else if constexpr (requires { typename Field::mapped_type; }) {
      for (const auto [name, member] : simdjson::dom::object(json)) read(member, field[std::string(name)]);
    } else if constexpr (requires { field.emplace_back(); }) {
      field.clear();
      for (const Element member : simdjson::dom::array(json)) read(member, field.emplace_back());
    } else if constexpr (std::is_enum_v<Field>) {
      read_name(json, field);
    } else {
      read_text(json, field);
    }
  }

  template <typename Field>
  void read(Element json, std::optional<Field>& field) {
    read(json, field.emplace());
  }

  // Cells share their axis values, as they did when they were expanded.
  void read(Element json, Axes& axes);
  void read(Element json, Value& value);
  void read(Element json, TestList& tests);

  // Also the run of an earlier version.
  void read_run(Element json, RunInfo& info);

 private:
  struct Members {
    static constexpr bool reads = true;

    void operator()(const char* name, auto& field) {
      Element found;
      if (object[name].get(found) == simdjson::SUCCESS && !found.is_null()) parser.read(found, field);
    }

    void always(const char* name, auto& field) { (*this)(name, field); }

    JsonParser& parser;
    simdjson::dom::object object;
  };

  static void read_name(Element json, Status& status);
  static void read_name(Element json, Cause& cause);
  static void read_name(Element json, GpuUse& use);
  static void read_name(Element json, ProblemKind& kind);
  static void read_name(Element json, Excuse& excuse);
  static void read_name(Element json, TestCase::Result& result);
  static void read_text(Element json, Version& version);
  static void read_text(Element json, Target& target);

  simdjson::dom::parser parser_;
  std::unordered_map<std::string, std::shared_ptr<const AxisValue>> axis_values_;
};

// Throws unless the "format" of this object is one that this program reads.
void check_format(JsonParser::Element json);

}  // namespace gauntlet::results
