// Finds secrets by the names that they are assigned to, in YAML and shell text.

#include <algorithm>
#include <cctype>

#include "model/masking/forms.hpp"
#include "model/masking/secrets.hpp"
#include "model/masking/spans.hpp"
#include "model/text.hpp"

namespace gauntlet::inline model {
namespace masking {
namespace {

// Masks the assignments in one line of YAML or shell.
class AssignmentMasker {
 public:
  explicit AssignmentMasker(std::string_view line) : line_(line) {
    while (at_ < line_.size()) step();
  }

  std::string text() const { return masked_ + std::string(line_.substr(copied_)); }

  // Lines that are indented further than this column go on with a secret value.
  std::size_t open_key_column = none;
  bool value_is_missing = false;  // so those lines may also be a mapping or a list

 private:
  void step() {
    const std::size_t here = at_++;
    const char letter = line_[here];
    const bool starts_word = here == 0 || std::string_view(" \t{[,:=(").find(line_[here - 1]) != none;
    if (letter == '\\' && quote_ == '"') ++at_;
    if (letter == quote_) {
      quote_ = 0;
    } else if (quote_ == 0 && starts_word && (letter == '"' || letter == '\'')) {
      quote_ = letter;
    }
    if (quote_ == 0 && (letter == '{' || letter == '[')) ++depth_;
    if (quote_ == 0 && (letter == '}' || letter == ']')) --depth_;
    if (letter == ':' || letter == '=') look_at_assignment(here);
  }

  void look_at_assignment(std::size_t sign) {
    const auto is_name = [](unsigned char letter) {
      return std::isalnum(letter) || letter == '_' || letter == '-';
    };
    const std::size_t end = sign == 0 ? 0 : line_.find_last_not_of(" \"'\\", sign - 1) + 1;
    std::size_t begin = end;
    while (begin > 0 && is_name(line_[begin - 1])) --begin;
    if (!is_secret_name(line_.substr(begin, end - begin))) return;
    const std::size_t value = std::min(line_.find_first_not_of(" \t", sign + 1), line_.size());
    const bool is_spaced = value > sign + 1 || value == line_.size();
    const bool is_quoted = value < line_.size() && std::string_view("\"'\\").find(line_[value]) != none;
    if (line_[sign] == '=') {
      if (!is_spaced || (is_quoted && end < sign)) mask_word(value);
      return;
    }
    if (!is_spaced && !is_quoted) return;
    if (begin > 0 && end < sign && line_[begin - 1] == line_[end]) --begin;  // a quoted key
    const std::string_view before = trim(line_.substr(0, begin));
    const bool is_block_key = before.find_first_not_of("- ") == none;
    const bool is_flow_key = before.ends_with('{') || before.ends_with(',');
    if (quote_ != 0 || !(is_block_key || is_flow_key)) return mask_word(value);
    mask_scalar(value, is_block_key && depth_ == 0 ? begin : none);
  }

  // The value of a YAML key. `key_column` is for a key that starts its line.
  void mask_scalar(std::size_t begin, std::size_t key_column) {
    while (begin < line_.size() && (line_[begin] == '&' || line_.substr(begin).starts_with("!!")))
      begin = std::min(line_.find_first_not_of(' ', line_.find(' ', begin)), line_.size());
    const std::string_view rest = line_.substr(begin);
    if (rest.empty() || rest.starts_with('#')) {
      open_key_column = key_column;
      value_is_missing = true;
      return;
    }
    if (std::string_view("{[*").find(rest[0]) != none) return;
    const bool is_quoted = rest[0] == '"' || rest[0] == '\'';
    if (is_reference(rest.substr(is_quoted ? 1 : 0))) return;
    std::size_t size =
        std::min({rest.find(" #"), key_column == none ? rest.find_first_of(",}]") : none, rest.size()});
    // It may be a line of a flow mapping that began further up.
    if (size > 0 && rest[size - 1] == ',') --size;
    if (is_quoted) size = std::min(closing_quote(rest, rest.substr(0, 1)) + 1, rest.size());
    if (size == 0 || (is_quoted && size == 2)) return;
    if (!rest.substr(size).starts_with(',')) open_key_column = key_column;
    replace(begin, begin + size, rest[0] == '\'' ? "'***'" : R"("***")");
  }

  // A value within a command, where the quotes that are there must do.
  void mask_word(std::size_t begin) {
    std::string_view rest = line_.substr(begin);
    for (const std::string_view quote : {R"(\")", "''", "\"", "'"}) {
      if (!rest.starts_with(quote) || (quote == "''" && quote_ != '\'') || quote == std::string{quote_})
        continue;
      const std::size_t end = closing_quote(rest, quote);
      if (end == quote.size() || is_reference(rest.substr(quote.size()))) return;
      replace(begin + quote.size(), begin + end, mask);
      at_ += quote.size();
      return;
    }
    if (is_reference(rest) || rest.starts_with('=')) return;
    rest = without_scheme_word(rest);
    begin = line_.size() - rest.size();
    std::size_t size = std::min(rest.find_first_of(depth_ > 0 ? " \t;\"',}]" : " \t;\"'"), rest.size());
    if (size > 0 && rest[size - 1] == '\\') --size;
    if (size > 0) replace(begin, begin + size, mask);
  }

  static bool is_reference(std::string_view value) {
    static const RE2 reference(R"(^(\$[{(A-Za-z_]|\$\d\b|`))", RE2::Latin1);
    return matches(without_scheme_word(value), reference);
  }

  // The end of the text, if it has none.
  static std::size_t closing_quote(std::string_view text, std::string_view quote) {
    for (std::size_t at = quote.size(); at < text.size(); ++at) {
      const std::string_view rest = text.substr(at);
      if ((quote == "\"" && rest.starts_with('\\')) || (quote == "'" && rest.starts_with("''"))) {
        ++at;
      } else if (rest.starts_with(quote)) {
        return at;
      }
    }
    return text.size();
  }

  void replace(std::size_t begin, std::size_t end, std::string_view with) {
    masked_.append(line_.substr(copied_, begin - copied_)).append(with);
    at_ = copied_ = end;
  }

  std::string_view line_;
  std::string masked_;  // stands for the line up to `copied_`
  std::size_t copied_ = 0;
  std::size_t at_ = 0;
  char quote_ = 0;
  int depth_ = 0;
};

}  // namespace
}  // namespace masking

std::string without_secret_assignments(std::string_view text) {
  static const RE2 structure(R"(^(- |-$|[#{\[*]|.*:( |$)))", RE2::Latin1);
  std::vector<std::string> lines;
  std::size_t key_column = masking::none;
  bool value_is_missing = false;
  for (std::string_view line : split(text, '\n')) {
    const std::string ending = line.ends_with('\r') ? "\r" : "";
    line.remove_suffix(ending.size());
    const std::size_t indent = line.find_first_not_of(" \t");
    if (indent == masking::none) {
      lines.push_back(std::string(line) + ending);
    } else if (indent > key_column &&
               !(value_is_missing && masking::matches(line.substr(indent), structure))) {
      lines.push_back((value_is_missing ? std::string(indent, ' ') + R"("***")" : "") + ending);
      value_is_missing = false;
    } else {
      const masking::AssignmentMasker masker(line);
      lines.push_back(masker.text() + ending);
      key_column = masker.open_key_column;
      value_is_missing = masker.value_is_missing;
    }
  }
  return without_url_passwords(join(lines, "\n"));
}

}  // namespace gauntlet::inline model
