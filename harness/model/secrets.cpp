#include "model/secrets.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <utf8.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <optional>

#include "model/text.hpp"

namespace gauntlet::inline model {
namespace {
namespace masking {

using Span = std::pair<std::size_t, std::size_t>;  // its begin and end

constexpr auto none = std::string_view::npos;
constexpr std::string_view mask = "***";
constexpr std::size_t shortest_value = 6;
constexpr std::size_t longest_login = 8000;  // some registries' tokens have 2,000 characters
constexpr int hash_bits = 18;

bool matches(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

// "_hf_token_" for HF_TOKEN, hf-token and hfToken.
std::string words_of(std::string_view name) {
  std::string words = "_";
  unsigned char before = 0;
  for (const unsigned char letter : name) {
    const bool is_word = std::isalnum(letter) != 0;
    if ((!is_word || (std::isupper(letter) && std::islower(before))) && words.back() != '_') words += '_';
    if (is_word) words += static_cast<char>(std::tolower(letter));
    before = letter;
  }
  return words.back() == '_' ? words : words + '_';
}

// What follows "://" up to a space, a quote or the next URL. Nothing if more text could change that.
std::optional<std::string_view> url_body(std::string_view rest, bool more_follows) {
  rest = rest.substr(0, longest_login);
  for (std::size_t at = 0; at < rest.size(); ++at) {
    const char letter = rest[at];
    if (static_cast<unsigned char>(letter) <= ' ' || letter == '"' || letter == '<' || letter == '>' ||
        (letter == ':' && rest.substr(at).starts_with("://"))) {
      return rest.substr(0, at);
    }
  }
  if (more_follows && rest.size() < longest_login) return std::nullopt;
  return rest;
}

std::optional<Span> password_in(std::string_view body) {
  if (body.find('@') == none) return std::nullopt;
  static const RE2 has_port(R"(^(\[|[^:@]*:(\d+([/?,;]|$)|[/$\\{])))", RE2::Latin1);
  static const RE2 reference(R"(^\$([A-Z_][A-Z0-9_]*|\{.*\})$)", RE2::Latin1);
  static const RE2 token(R"(^[\w.~+=-]{20,}(:|:x-oauth-basic)?$)", RE2::Latin1);
  const std::size_t colon = body.find(':');
  const bool has_colon = colon < body.find_first_of("/?#");
  std::size_t at = body.substr(0, body.find_first_of(has_colon ? "/" : "/?#")).rfind('@');
  // A password may hold a slash that nobody escaped, but a path may hold an @ too.
  if (at == none && has_colon && !matches(body, has_port))
    at = body.rfind('@', body.find('/', body.find('@')));
  if (at == none || body.substr(at).starts_with("@sha256:")) return std::nullopt;  // or an image's digest
  if (matches(body.substr(0, at), token)) return Span{0, at};
  if (colon == none || colon + 1 >= at) return std::nullopt;
  if (matches(body.substr(colon + 1, at - colon - 1), reference)) return std::nullopt;
  return Span{colon + 1, at};
}

// Gives the position from which the answer depends on the text that follows.
std::size_t find_url_passwords(std::string_view text, bool more_follows, std::vector<Span>& spans) {
  for (std::size_t at = text.find("://"); at != none; at = text.find("://", at + 3)) {
    const auto body = url_body(text.substr(at + 3), more_follows);
    if (!body) return at;
    if (const auto span = password_in(*body)) spans.emplace_back(at + 3 + span->first, at + 3 + span->second);
  }
  if (more_follows && text.ends_with(":/")) return text.size() - 2;
  return text.size() - (more_follows && text.ends_with(':') ? 1 : 0);
}

// Spans that overlap or touch give one mask. They may reach beyond the text.
std::string with_masks(std::string_view text, std::vector<Span>& spans, bool& ends_in_mask) {
  std::ranges::sort(spans);
  std::string result;
  std::size_t done = 0;
  for (const auto& [begin, end] : spans) {
    if (begin >= text.size()) break;
    if (begin > done) result += text.substr(done, begin - done);
    if (begin > done || !ends_in_mask) result += mask;
    ends_in_mask = true;
    done = std::max(done, end);
  }
  if (done < text.size()) {
    result += text.substr(done);
    ends_in_mask = false;
  }
  return result;
}

std::string with_masks(std::string_view text, std::vector<Span>& spans) {
  bool ends_in_mask = false;
  return with_masks(text, spans, ends_in_mask);
}

// Of the first `shortest_value` bytes.
std::uint32_t start_hash(const char* bytes) {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  std::memcpy(&first, bytes, sizeof first);
  std::memcpy(&last, bytes + shortest_value - sizeof last, sizeof last);
  return (first * 0x9e3779b1U + last * 0x85ebca6bU) >> (32 - hash_bits);
}

bool is_plain(std::string_view value) {
  static const RE2 plain(
      R"((?i)^([-+]?[\d.]{1,15}|[^a-z0-9\x80-\xff]{1,7}|[-=*x]+|\$\{.*\}|(en|dis)abled?|default|required|optional|)"
      R"(always|(un)?(used|defined)|secret|password|passed|failed)$)",
      RE2::Latin1);
  return value.size() < shortest_value || matches(value, plain);
}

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

std::string_view without_scheme_word(std::string_view value) {
  static const RE2 scheme("(?i)^(bearer|basic|token) ", RE2::Latin1);
  return matches(value, scheme) ? value.substr(value.find(' ') + 1) : value;
}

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

}  // namespace masking
}  // namespace

bool is_secret_name(std::string_view name) {
  static const RE2 location("_(file|filename|path|dir|sock|socket)_$");
  static const RE2 certain("_((api|access|private|secret)_?keys?|webhook_url)_");
  static const RE2 setting(
      "_(enabled?|disabled?|required|type|method|mode|provider|helper|store|url|uri|endpoint|host|port|user|"
      "username|name|ids?|len|length|size|count|limit|budget|timeout|ttl)_$|"
      "_(public|pub|cache|sort|primary|partition)_key_|_(bos|eos|pad|unk|per|first|max)_token_");
  static const RE2 likely(
      "(token|secrets?|password|passwd|passphrase|credentials?)[0-9]*_|_(o?auth|authorization|creds|sshpass)_"
      "|"
      "(._(key|pass|pwd)|_(pat|jwt))[0-9]*_([0-9]+_|b64_|base64_)?$");
  const std::string words = masking::words_of(name);
  if (masking::matches(words, location)) return false;
  return masking::matches(words, certain) ||
         (masking::matches(words, likely) && !masking::matches(words, setting));
}

std::string without_url_passwords(std::string_view text) {
  std::vector<masking::Span> spans;
  masking::find_url_passwords(text, false, spans);
  return masking::with_masks(text, spans);
}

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

Secrets::Secrets(const std::vector<std::string>& values) {
  for (const std::string& value : values) insert(value);
}

void Secrets::add(std::string_view name, std::string_view value) {
  if (is_secret_name(name)) {
    // A number may be a count or a token's id, but not under these names.
    static const RE2 number_can_be_secret("(password|passwd|passphrase|secret)[0-9]*_$");
    if (masking::matches(masking::words_of(name), number_can_be_secret) && parse_number<std::uint64_t>(value))
      insert(std::string(value));
    add_forms(value);
    add_forms(masking::without_scheme_word(value));
  }
  Spans passwords;
  masking::find_url_passwords(value, false, passwords);
  for (const auto& [begin, end] : passwords) {
    const std::string_view password = value.substr(begin, end - begin);
    add_forms(password);
    add_forms(masking::percent_decoded(password));
  }
}

void Secrets::add_forms(std::string_view secret) {
  for (const std::string_view whole_line : split(secret, '\n')) {
    for (const std::string_view line : split(whole_line, '\r')) {
      if (masking::is_plain(trim(line))) continue;
      for (const std::string& form : masking::forms_of(trim(line))) insert(form);
    }
  }
}

void Secrets::insert(const std::string& value) {
  const auto place = std::ranges::lower_bound(values_, value);
  if (value.size() < masking::shortest_value || (place != values_.end() && *place == value)) return;
  values_.insert(place, value);
  starts_.resize((1 << masking::hash_bits) / 64);
  const std::uint32_t hash = masking::start_hash(value.data());
  starts_[hash / 64] |= std::uint64_t{1} << hash % 64;
}

std::size_t Secrets::longest_at_start(std::string_view text) const {
  // If the nearest value below the text is not its start, only what the two share can be.
  while (text.size() >= masking::shortest_value) {
    const auto above = std::ranges::upper_bound(values_, text, std::less<>{});
    if (above == values_.begin()) break;
    const std::string& value = *std::prev(above);
    if (text.starts_with(value)) return value.size();
    text = text.substr(0, std::ranges::mismatch(text, value).in1 - text.begin());
  }
  return 0;
}

bool Secrets::could_grow_into_value(std::string_view text) const {
  const auto above = std::ranges::upper_bound(values_, text, std::less<>{});
  return above != values_.end() && above->starts_with(text);
}

std::size_t Secrets::find(std::string_view text, bool more_follows, Spans& spans) const {
  const std::size_t decided = masking::find_url_passwords(text, more_follows, spans);
  if (values_.empty()) return decided;
  const std::uint64_t* starts = starts_.data();
  const char* bytes = text.data();
  const std::size_t hashed = text.size() - std::min(text.size(), masking::shortest_value - 1);
  for (std::size_t at = 0; at < hashed; ++at) {
    const std::uint32_t hash = masking::start_hash(bytes + at);
    if ((starts[hash / 64] >> hash % 64 & 1) == 0) [[likely]]
      continue;
    if (more_follows && could_grow_into_value(text.substr(at))) return std::min(at, decided);
    if (const std::size_t size = longest_at_start(text.substr(at))) spans.emplace_back(at, at + size);
  }
  for (std::size_t at = hashed; more_follows && at < decided; ++at) {
    if (could_grow_into_value(text.substr(at))) return at;
  }
  return decided;
}

std::string Secrets::masked(std::string_view text) const {
  Spans spans;
  find(text, false, spans);
  return masking::with_masks(text, spans);
}

std::string Secrets::masked_value(std::string_view name, std::string_view value) const {
  return is_secret_name(name) ? std::string(masking::mask) : masked(value);
}

std::string SecretFilter::release(std::string_view chunk, bool more_follows) {
  const std::string_view text = held_.empty() ? chunk : std::string_view(held_.append(chunk));
  const std::size_t decided = secrets_.find(text, more_follows, held_spans_);
  std::string released = masking::with_masks(text.substr(0, decided), held_spans_, ends_in_mask_);
  std::erase_if(held_spans_, [&](const masking::Span& span) { return span.second <= decided; });
  for (auto& [begin, end] : held_spans_) {
    begin -= std::min(begin, decided);
    end -= decided;
  }
  // What is held is searched again, and gives the same spans again.
  held_spans_.erase(std::ranges::unique(held_spans_).begin(), held_spans_.end());
  held_ = std::string(text.substr(decided));
  return released;
}

std::string SecretFilter::held_back() const {
  Secrets::Spans spans = held_spans_;
  bool ends_in_mask = ends_in_mask_;
  secrets_.find(held_, false, spans);
  return masking::with_masks(held_, spans, ends_in_mask);
}

}  // namespace gauntlet::inline model
