#pragma once

// Reads results through their `describe` functions with simdjson, which is several times as fast as a tree.

#include <simdjson.h>

#include <unordered_map>

#include "results/record_json.hpp"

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
    } else {
      (json.is_string() ? Json(std::string_view(json)) : Json::parse(simdjson::minify(json))).get_to(field);
    }
  }

  template <typename Field>
  void read(Element json, std::optional<Field>& field) {
    read(json, field.emplace());
  }

  // Cells share their axis values, as they did when they were expanded.
  void read(Element json, Axes& axes);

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

  simdjson::dom::parser parser_;
  std::unordered_map<std::string, std::shared_ptr<const AxisValue>> axis_values_;
};

// Throws unless the "format" of this object is one that this program reads.
void check_format(JsonParser::Element json);

}  // namespace gauntlet::results
