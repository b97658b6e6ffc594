#pragma once

#include <ranges>
#include <string>
#include <utility>

#include "results/storage/json_fields.hpp"

namespace gauntlet::results {

// Writes JSON text straight from `describe` functions. A tree for each cell would take several times as long.
class JsonStream {
 public:
  static constexpr bool reads = false;

  // For people to read: each item on a line of its own.
  static JsonStream indented();

  template <typename Field>
  void operator()(const char* name, const Field& field) {
    if (!is_left_out(field)) always(name, field);
  }
  void always(const char* name, const auto& field) { key(name).value(field); }

  // The fields of a struct, as part of the object that is open.
  template <Described Struct>
  JsonStream& fields(const Struct& described) {
    describe(*this, const_cast<Struct&>(described));  // one description serves both ways; this only reads
    return *this;
  }

  template <typename Field>
  JsonStream& value(const Field& field) {
    if constexpr (std::is_convertible_v<Field, std::string_view>) {
      quoted(field);
    } else if constexpr (std::is_same_v<Field, bool>) {
      item(field ? "true" : "false");
    } else if constexpr (std::is_integral_v<Field>) {
      item(std::to_string(field));
    } else if constexpr (std::is_enum_v<Field>) {
      quoted(name_of(field));
    } else if constexpr (Described<Field>) {
      open('{').fields(field).close('}');
    } else if constexpr (requires { typename Field::mapped_type; }) {
      open('{');
      for (const auto& [name, member] : field) key(name).value(member);
      close('}');
    } else if constexpr (std::ranges::range<Field>) {
      open('[');
      for (const auto& member : field) value(member);
      close(']');
    } else {
      quoted(field.text());
    }
    return *this;
  }

  template <typename Field>
  JsonStream& value(const std::optional<Field>& field) {
    return field ? value(*field) : item("null");
  }
  JsonStream& value(double number);
  JsonStream& value(const Value& value);
  JsonStream& value(const Axes& axes);
  JsonStream& value(const TestList& tests);

  JsonStream& key(std::string_view name);
  JsonStream& open(char bracket);
  JsonStream& close(char bracket);

  // Within an array or object, between two of its items.
  JsonStream& break_line();

  // After a whole value, which another may follow.
  JsonStream& end_line();

  // What has been written since the last call.
  std::string take() { return std::exchange(text_, {}); }

 private:
  enum class Place { first, after_key, after_item };

  template <typename Field>
  static bool is_left_out(const Field& field) {
    if constexpr (requires { field.empty(); }) {
      return field.empty();
    } else if constexpr (std::is_arithmetic_v<Field>) {
      return field == Field{};
    } else {
      return !field;
    }
  }

  JsonStream& item(std::string_view text);
  void quoted(std::string_view text);

  std::string text_;
  Place place_ = Place::first;
  bool is_indented_ = false;
  std::size_t depth_ = 0;
};

std::string json_text(const auto& value) {
  return JsonStream().value(value).take();
}

}  // namespace gauntlet::results
