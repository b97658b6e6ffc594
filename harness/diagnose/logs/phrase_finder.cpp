#include "diagnose/logs/phrase_finder.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

#include "model/text.hpp"

namespace gauntlet::diagnose {
namespace {

constexpr int hash_bits = 16;

// Of the first `shortest_phrase` bytes. Setting bit 5 of each makes the letters lower case.
std::size_t hash_of_start(std::string_view text) {
  std::uint32_t head = 0;
  std::uint16_t tail = 0;
  static_assert(sizeof head + sizeof tail == PhraseFinder::shortest_phrase);
  std::memcpy(&head, text.data(), sizeof head);
  std::memcpy(&tail, &text[sizeof head], sizeof tail);
  const std::uint64_t folded = std::uint64_t{tail} << 32 | head | 0x2020'2020'2020;
  return folded * 0x9e37'79b9'7f4a'7c15 >> (64 - hash_bits);
}

bool starts_with_phrase(std::string_view text, std::string_view phrase) {
  // The last byte rules out most near misses at once.
  return text.size() >= phrase.size() && ((text[phrase.size() - 1] ^ phrase.back()) & ~0x20) == 0 &&
         equal_ignoring_case(text.substr(0, phrase.size()), phrase);
}

}  // namespace

PhraseFinder::PhraseFinder(const std::vector<Phrase>& phrases)
    : bucket_of_hash_(1 << hash_bits), buckets_(1) {
  for (const Phrase& phrase : phrases) {
    if (phrase.text.size() < shortest_phrase) {
      throw std::invalid_argument("the phrase '" + std::string(phrase.text) + "' is too short to search for");
    }
    std::uint16_t& bucket = bucket_of_hash_[hash_of_start(phrase.text)];
    if (bucket == 0) {
      bucket = static_cast<std::uint16_t>(buckets_.size());
      buckets_.emplace_back();
    }
    buckets_[bucket].push_back(phrase);
  }
}

const std::vector<PhraseFinder::Phrase>& PhraseFinder::phrases_that_may_start(std::string_view text) const {
  return buckets_[bucket_of_hash_[hash_of_start(text)]];
}

std::size_t PhraseFinder::find(std::string_view text, std::size_t from) const {
  const std::uint16_t* const bucket_of_hash = bucket_of_hash_.data();
  for (std::size_t at = from; at + shortest_phrase <= text.size(); ++at) {
    if (bucket_of_hash[hash_of_start({&text[at], shortest_phrase})] == 0) [[likely]]
      continue;
    const std::string_view rest = text.substr(at);
    for (const Phrase& phrase : phrases_that_may_start(rest)) {
      if (starts_with_phrase(rest, phrase.text)) return at;
    }
  }
  return std::string_view::npos;
}

std::vector<PhraseFinder::Hit> PhraseFinder::hits_in(std::string_view text) const {
  std::vector<Hit> hits;
  for (std::size_t at = find(text, 0); at != std::string_view::npos; at = find(text, at + 1)) {
    const std::string_view rest = text.substr(at);
    for (const Phrase& phrase : phrases_that_may_start(rest)) {
      if (starts_with_phrase(rest, phrase.text)) hits.push_back({phrase.label, at});
    }
  }
  std::ranges::sort(hits);
  hits.erase(std::ranges::unique(hits, {}, &Hit::label).begin(), hits.end());
  return hits;
}

}  // namespace gauntlet::diagnose
