#include "model/masking/spans.hpp"

#include <algorithm>
#include <optional>

namespace gauntlet::inline model::masking {
namespace {

constexpr std::size_t longest_login = 8000;  // some registries' tokens have 2,000 characters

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

}  // namespace

std::size_t find_url_passwords(std::string_view text, bool more_follows, std::vector<Span>& spans) {
  for (std::size_t at = text.find("://"); at != none; at = text.find("://", at + 3)) {
    const auto body = url_body(text.substr(at + 3), more_follows);
    if (!body) return at;
    if (const auto span = password_in(*body)) spans.emplace_back(at + 3 + span->first, at + 3 + span->second);
  }
  if (more_follows && text.ends_with(":/")) return text.size() - 2;
  return text.size() - (more_follows && text.ends_with(':') ? 1 : 0);
}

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

}  // namespace gauntlet::inline model::masking
