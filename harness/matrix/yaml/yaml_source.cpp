#include "matrix/yaml/yaml_source.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

constexpr auto nowhere = std::string_view::npos;

std::string_view from(std::string_view text, std::size_t start) {
  return text.substr(std::min(start, text.size()));
}

// yaml-cpp decodes UTF-16 and UTF-32 but keeps the text to itself. Without byte order mark and zero
// bytes, such a file's ASCII reads as it should, and ASCII is all that is looked for here.
std::string visible_text(std::string_view bytes) {
  std::string text(bytes);
  std::erase(text, '\0');
  return text.erase(0, text.find_first_not_of("\xef\xbb\xbf\xfe\xff"));
}

bool is_quote(std::string_view text) {
  return text.starts_with('"') || text.starts_with('\'');
}

bool may_start_node(std::string_view line_before) {
  const std::string_view before = trim(line_before);
  return before.empty() || std::string_view("[{,:-").find(before.back()) != nowhere;
}

}  // namespace

YamlSource::YamlSource(std::string path, std::string_view bytes)
    : file_(std::make_shared<const SourceFile>(SourceFile{std::move(path), visible_text(bytes)})),
      lines_(split(file_->text, '\n')) {
  // UTF-16 and UTF-32 have a zero byte in their first character, and UTF-8 needs none at all.
  if (const std::size_t zero = bytes.find('\0'); zero != nowhere && zero >= 4) {
    const auto before = split(bytes.substr(0, zero), '\n');
    throw InputError({file_, static_cast<int>(before.size()), static_cast<int>(before.back().size()) + 1},
                     "the text holds a NUL byte");
  }
  // yaml-cpp does not end a line there, so a comment would swallow the keys after it.
  const auto broken =
      std::ranges::find_if(lines_, [](auto line) { return trim(line).find('\r') != nowhere; });
  const bool is_utf8 = bytes.find('\0') == nowhere;  // in UTF-16, that byte may be half of a letter
  if (is_utf8 && broken != lines_.end()) {
    throw InputError(position({static_cast<int>(broken - lines_.begin()), 0}),
                     "lines end in a lone carriage return; save the file with LF or CRLF");
  }
}

SourcePosition YamlSource::position(Place place) const {
  const int last_line = static_cast<int>(lines_.size()) - (file_->text.ends_with('\n') ? 2 : 1);
  if (place.line > last_line) place = {last_line, static_cast<int>(line_text(last_line).size())};
  return {file_, place.line + 1, place.column + 1};
}

std::string_view YamlSource::line_text(int line) const {
  return static_cast<std::size_t>(line) < lines_.size() ? lines_[line] : std::string_view{};
}

std::string_view YamlSource::node_text(Place place) const {
  const std::string_view text = from(line_text(place.line), place.column);
  if (!text.starts_with('&')) return text;
  return from(text, text.find_first_not_of(" \t", text.find_first_of(" \t")));
}

// The place of an empty value is that of whatever follows it, which may be a key that reads "null".
std::string_view YamlSource::null_spelling(Place place, bool is_key) const {
  const std::string_view text = node_text(place);
  const std::string_view word = trim(text.substr(0, text.find_first_of(is_key ? ",]}#:" : ",]}#")));
  return word == "~" || equal_ignoring_case(word, "null") ? word : std::string_view{};
}

YamlSource::Place YamlSource::lone_dash_before(Place place) const {
  for (int line = place.line; line >= 0; --line) {
    const std::string_view text = line_text(line).substr(0, line == place.line ? place.column : nowhere);
    const std::string_view code = text.substr(0, text.find('#'));
    if (trim(code).ends_with('-')) return {line, static_cast<int>(code.rfind('-'))};
    if (!trim(code).empty()) break;
  }
  return place;
}

std::optional<YamlSource::Place> YamlSource::tab_in_indentation(int line) const {
  const std::string_view text = line_text(line);
  const std::size_t column = text.find_first_not_of(' ');
  if (column == nowhere || text[column] != '\t' || trim(text).empty()) return std::nullopt;
  return Place{line, static_cast<int>(column)};
}

void YamlSource::refuse_lookalikes(int first_line, int last_line) const {
  for (int line = first_line; line <= last_line; ++line) {
    const std::string_view text = line_text(line);
    if (const std::size_t colon = text.find(":\u00a0"); colon != nowhere) {
      throw InputError(position({line, static_cast<int>(colon) + 1}),
                       "this is a no-break space; type a plain one");
    }
  }
}

std::optional<YamlSource::Place> YamlSource::closing_quote(Place opening) const {
  const char quote = line_text(opening.line)[opening.column];
  std::size_t column = opening.column + 1;
  for (int line = opening.line; line < std::ssize(lines_); ++line, column = 0) {
    for (const std::string_view text = lines_[line]; column < text.size(); ++column) {
      if (quote == '"' ? text[column] == '\\' : text.substr(column).starts_with("''")) {
        ++column;
      } else if (text[column] == quote) {
        return Place{line, static_cast<int>(column)};
      }
    }
  }
  return std::nullopt;
}

bool YamlSource::quote_runs_away(Place place, int parent_indent) const {
  const std::string_view text = node_text(place);
  if (!is_quote(text)) return false;
  const auto closing =
      closing_quote({place.line, static_cast<int>(line_text(place.line).size() - text.size())});
  if (!closing) return true;
  return std::any_of(
      lines_.begin() + place.line + 1, lines_.begin() + closing->line + 1, [&](std::string_view line) {
        return !trim(line).empty() && static_cast<int>(line.find_first_not_of(' ')) <= parent_indent;
      });
}

std::optional<YamlSource::Place> YamlSource::quote_reaching(Place start, int line) const {
  for (Place at = start; at.line <= line; ++at.column) {
    const std::string_view rest = from(line_text(at.line), at.column);
    if (rest.empty() || rest.starts_with('#')) {
      at = {at.line + 1, -1};
    } else if (is_quote(rest) && may_start_node(line_text(at.line).substr(0, at.column))) {
      const auto closing = closing_quote(at);
      if (!closing || (at.line < line && closing->line >= line)) return at;
      at = *closing;
    }
  }
  return std::nullopt;
}

}  // namespace gauntlet::matrix
