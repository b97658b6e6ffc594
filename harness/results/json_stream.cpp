#include "results/json_stream.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

namespace gauntlet::results {

void JsonStream::always(const char* name, double number) {
  key(name).value(std::string_view(name) == "seconds" ? std::round(number * 1e6) / 1e6 : number);
}

JsonStream& JsonStream::value(double number) {
  return item(std::isfinite(number) ? fmt::format(FMT_COMPILE("{}"), number) : "null");
}

JsonStream& JsonStream::value(const Axes& axes) {
  open('{');
  for (const auto& entry : axes) {
    key(entry->axis);
    entry->value.kind == Value::Kind::scalar ? value(entry->value.text) : value(entry->value);
  }
  return close('}');
}

JsonStream& JsonStream::key(std::string_view name) {
  quoted(name);
  return close(':').expect_first();
}

JsonStream& JsonStream::close(char bracket) {
  text_ += bracket;
  needs_comma_ = true;
  return *this;
}

JsonStream& JsonStream::break_line() {
  return item("\n").expect_first();
}

JsonStream& JsonStream::item(std::string_view text) {
  if (needs_comma_) text_ += ',';
  text_ += text;
  needs_comma_ = true;
  return *this;
}

JsonStream& JsonStream::expect_first() {
  needs_comma_ = false;
  return *this;
}

void JsonStream::quoted(std::string_view text) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
  if (!std::ranges::all_of(text, is_plain)) {
    item(json_text(text));
    return;
  }
  if (needs_comma_) text_ += ',';
  text_ += '"';
  text_ += text;
  close('"');
}

}  // namespace gauntlet::results
