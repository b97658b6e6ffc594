#include "diagnose/findings/tests/gist.hpp"

#include <algorithm>
#include <cctype>

#include "model/text.hpp"

namespace gauntlet::diagnose {
namespace {

bool is_digit(unsigned char byte) {
  return std::isdigit(byte) != 0;
}

bool is_in_word(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte >= 0x80;
}

bool is_in_token(char byte) {
  return is_in_word(byte) || std::string_view("/._-+~@%").find(byte) != std::string_view::npos;
}

// Calls `visit` with each longest run of such bytes.
void for_each_run(std::string_view text, auto belongs, auto visit) {
  for (const auto* start = text.begin(); start != text.end();) {
    const auto* const end = std::find_if_not(start, text.end(), belongs);
    if (end != start) visit(std::string_view(start, end));
    start = std::find_if(end, text.end(), belongs);
  }
}

// "P2P/IPC" and "NET/IB" are no paths.
bool is_path_or_temporary(std::string_view token) {
  if (token.starts_with("tmp")) return true;
  const std::size_t slash = token.find('/');
  return slash == 0 ||
         (slash != std::string_view::npos && token.find_first_of("/.", slash + 1) != std::string_view::npos);
}

// As in "host:1200:1241", which starts NCCL's lines, and "host<41022>".
bool is_followed_by_process_or_port(std::string_view rest) {
  if (rest.size() < 2 || !is_digit(rest[1])) return false;
  const std::size_t end = rest.find_first_not_of("0123456789", 1);
  return rest[0] == '<' ||
         (rest[0] == ':' && end < rest.size() - 1 && rest[end] == ':' && is_digit(rest[end + 1]));
}

// A number, an address or a random name such as "a1B2c3", but not "float16".
bool is_made_up(std::string_view word) {
  const auto* const digit = std::ranges::find_if(word, is_digit);
  const bool is_hex = word.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  if (digit == word.end()) return is_hex && word.size() >= 8;
  return is_hex || !std::all_of(digit, word.end(), is_digit);
}

std::string stem_of(std::string_view word) {
  return {word.begin(), std::ranges::find_if(word, is_digit)};
}

}  // namespace

Gist::Gist(std::span<const Observation> observations) {
  ignore_words_of("rank ranks nan inf b kb mb gb tb kib mib gib tib byte bytes ns us ms s min h");
  ignore_words_of("jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun");
  // Those of all cells, or "capture" would be dropped from one message and kept in its twin.
  std::unordered_set<std::string_view> seen;
  for (const auto& [cell, outcome] : observations) {
    for (const auto& entry : cell->axes) {
      if (seen.insert(entry->id_term).second) ignore_value(entry->value);
    }
    for (const Place& place : outcome->places) {
      if (seen.insert(place.node).second) ignore_words_of(place.node);
    }
  }
}

std::string Gist::of(std::string_view message) const {
  // Long evidence is cut at a length in bytes, and so at different words.
  constexpr std::size_t longest_gist = 160;
  const std::string lowered = lower_case(message);
  const std::string_view text = lowered;
  std::string gist;
  for_each_run(text, is_in_token, [&](std::string_view token) {
    const std::string_view rest(token.end(), text.end());
    if (is_path_or_temporary(token) || is_followed_by_process_or_port(rest)) return;
    for_each_run(token, is_in_word, [&](std::string_view word) {
      if (is_made_up(word)) return;
      const std::string stem = stem_of(word);
      if (!ignored_.contains(stem)) gist.append(stem).push_back(' ');
    });
  });
  return gist.substr(0, longest_gist);
}

void Gist::ignore_words_of(std::string_view text) {
  std::string joined;  // all_reduce also shows as AllReduce
  for_each_run(lower_case(text), is_in_word, [&](std::string_view word) {
    ignored_.insert(stem_of(word));
    joined += word;
  });
  ignored_.insert(stem_of(joined));
}

void Gist::ignore_value(const Value& value) {
  ignore_words_of(value.text);
  for (const auto& member : value.members) ignore_value(member.value);
}

}  // namespace gauntlet::diagnose
