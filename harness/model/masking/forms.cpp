#include "model/masking/forms.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <cctype>

#include "model/masking/spans.hpp"
#include "model/text.hpp"

namespace gauntlet::inline model::masking {
namespace {

using Escapes = std::vector<std::pair<char, std::string_view>>;

std::string with_escapes(std::string_view text, const Escapes& escapes) {
  std::string result;
  for (const char& letter : text) {
    const auto found = std::ranges::find(escapes, letter, &Escapes::value_type::first);
    result += found == escapes.end() ? std::string_view(&letter, 1) : found->second;
  }
  return result;
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string result;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    result +=
        std::isalnum(byte) || kept.find(letter) != none ? std::string{letter} : fmt::format("%{:02X}", byte);
  }
  return result;
}

// As Python writes JSON.
std::string with_unicode_escapes(const std::string& text) {
  std::string result;
  if (!utf8::is_valid(text.begin(), text.end())) return text;
  std::u16string units;
  utf8::utf8to16(text.begin(), text.end(), std::back_inserter(units));
  for (const unsigned unit : units)
    result +=
        unit >= ' ' && unit < 0x80 ? std::string{static_cast<char>(unit)} : fmt::format("\\u{:04x}", unit);
  return result;
}

// As bash traces bytes that its locale cannot print.
std::string with_octal_escapes(std::string_view text) {
  std::string result;
  for (const unsigned char byte : text)
    result += byte < 0x80 ? std::string{static_cast<char>(byte)} : fmt::format("\\{:o}", byte);
  return result;
}

}  // namespace

std::string_view without_scheme_word(std::string_view value) {
  static const RE2 scheme("(?i)^(bearer|basic|token) ", RE2::Latin1);
  return matches(value, scheme) ? value.substr(value.find(' ') + 1) : value;
}

std::string percent_decoded(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = text.data() + at + 1;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    result += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  return result;
}

std::vector<std::string> forms_of(std::string_view line) {
  const std::string json = with_escapes(line, {{'"', R"(\")"}, {'\\', R"(\\)"}, {'\t', R"(\t)"}});
  const std::string dollar_quoted = with_escapes(line, {{'\'', R"(\')"}, {'\\', R"(\\)"}, {'\t', R"(\t)"}});
  const std::string xml = with_escapes(line, {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}});
  return {std::string(line),
          with_escapes(line, {{'\'', R"('\'')"}}),
          with_escapes(line, {{'"', R"(\")"}, {'\\', R"(\\)"}, {'$', R"(\$)"}, {'`', R"(\`)"}}),
          dollar_quoted,
          with_octal_escapes(dollar_quoted),
          json,
          with_escapes(json, {{'/', R"(\/)"}}),
          with_unicode_escapes(json),
          percent_encoded(line, "-._~"),
          percent_encoded(line, "-._~/"),
          percent_encoded(line, "-._~!*'()"),
          with_escapes(percent_encoded(line, "-._~ "), {{' ', "+"}}),
          xml,
          with_escapes(xml, {{'"', "&quot;"}}),
          with_escapes(xml, {{'"', "&quot;"}, {'\'', "&apos;"}})};
}
}  // namespace gauntlet::inline model::masking
