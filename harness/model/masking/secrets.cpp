#include "model/masking/secrets.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "model/masking/forms.hpp"
#include "model/masking/spans.hpp"
#include "model/text.hpp"

namespace gauntlet::inline model {
namespace masking {
namespace {

constexpr std::size_t shortest_value = 6;
constexpr int hash_bits = 18;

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

}  // namespace
}  // namespace masking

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
