#include "results/storage/json_stream.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "model/masking/secrets.hpp"

namespace gauntlet::results {

JsonStream JsonStream::indented() {
  JsonStream json;
  json.is_indented_ = true;
  return json;
}

JsonStream& JsonStream::value(double number) {
  return item(std::isfinite(number) ? fmt::format(FMT_COMPILE("{}"), number) : "null");
}

JsonStream& JsonStream::value(const Value& one) {
  if (one.kind == Value::Kind::scalar) return value(without_url_passwords(one.text));
  const bool is_list = one.kind == Value::Kind::list;
  open(is_list ? '[' : '{');
  for (const Value::Member& member : one.members) (is_list ? *this : key(member.key)).value(member.value);
  return close(is_list ? ']' : '}');
}

JsonStream& JsonStream::value(const Axes& axes) {
  open('{');
  for (const auto& entry : axes) key(entry->axis).value(entry->value);
  return close('}');
}

JsonStream& JsonStream::value(const TestList& tests) {
  open('[');
  tests.for_each([this](const TestCase& test) { value(test); });
  return close(']');
}

JsonStream& JsonStream::key(std::string_view name) {
  quoted(name);
  text_ += is_indented_ ? ": " : ":";
  place_ = Place::after_key;
  return *this;
}

JsonStream& JsonStream::open(char bracket) {
  item({&bracket, 1});
  ++depth_;
  place_ = Place::first;
  return *this;
}

JsonStream& JsonStream::close(char bracket) {
  --depth_;
  if (is_indented_ && place_ == Place::after_item) text_.append(1, '\n').append(depth_, ' ');
  text_ += bracket;
  place_ = Place::after_item;
  return *this;
}

JsonStream& JsonStream::break_line() {
  item("\n").place_ = Place::first;
  return *this;
}

JsonStream& JsonStream::end_line() {
  text_ += '\n';
  place_ = Place::first;
  return *this;
}

JsonStream& JsonStream::item(std::string_view text) {
  if (place_ == Place::after_item) text_ += ',';
  if (is_indented_ && place_ != Place::after_key && depth_ > 0) text_.append(1, '\n').append(depth_, ' ');
  text_ += text;
  place_ = Place::after_item;
  return *this;
}

void JsonStream::quoted(std::string_view text) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
  item("\"");
  if (std::ranges::all_of(text, is_plain)) {
    text_ += text;
  } else {
    for (const char byte : valid_utf8(text)) {
      if (byte == '"' || byte == '\\' || byte == '\n') {
        text_ += {'\\', byte == '\n' ? 'n' : byte};
      } else if (static_cast<unsigned char>(byte) < ' ') {
        text_ += fmt::format("\\u{:04x}", static_cast<int>(byte));
      } else {
        text_ += byte;
      }
    }
  }
  text_ += '"';
}

}  // namespace gauntlet::results
