#pragma once

#include <string>
#include <string_view>

#include "model/json.hpp"

namespace gauntlet::results {

// Writes JSON text straight from `describe` functions. A tree for each cell would take several times as long.
class JsonStream {
 public:
  static constexpr bool reads = false;

  void operator()(const char* name, const auto& field) {
    if (!is_left_out(field)) always(name, field);
  }

  void always(const char* name, const auto& field) { key(name).value(field); }

  // Seconds are rounded to microseconds.
  void always(const char* name, double number);

  // The fields of a struct, as part of the object that is open.
  template <Described Struct>
  JsonStream& fields(const Struct& described) {
    describe(*this, const_cast<Struct&>(described));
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
    } else if constexpr (requires { name_of(field); }) {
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
      item(json_text(field));
    }
    return *this;
  }

  template <typename Field>
  JsonStream& value(const std::optional<Field>& field) {
    return field ? value(*field) : item("null");
  }

  JsonStream& value(double number);
  JsonStream& value(const Axes& axes);

  JsonStream& key(std::string_view name);
  JsonStream& open(char bracket) { return item({&bracket, 1}).expect_first(); }
  JsonStream& close(char bracket);

  // Within an array or object, between two of its items.
  JsonStream& break_line();

  // After a whole value, which another may follow.
  JsonStream& end_line() { return close('\n').expect_first(); }

  std::string take() { return std::move(text_); }

 private:
  JsonStream& item(std::string_view text);
  JsonStream& expect_first();
  void quoted(std::string_view text);

  std::string text_;
  bool needs_comma_ = false;
};

}  // namespace gauntlet::results
