#include "bringup/words.hpp"

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>

#include "core/failure.hpp"

namespace gauntlet::worker {

std::size_t whole_pairs(std::uint64_t size) {
  return std::max<std::size_t>(1, size / sizeof(WordPair)) * sizeof(WordPair);
}

std::string hex_text(std::uint64_t bits) {
  std::array<char, 20> text{};
  std::snprintf(text.data(), text.size(), "0x%" PRIx64, bits);
  return text.data();
}

std::string address_text(const void* address) {
  return hex_text(reinterpret_cast<std::uintptr_t>(address));
}

void fill_words(const Rank& rank, const Words& words) {
  check(write_words(words, rank.stream()), "launching a kernel");
}

void poison_words(const Rank& rank, Words words) {
  words.pattern.inverted = !words.pattern.inverted;
  fill_words(rank, words);
}

void expect_no_wrong_words(Rank& rank, const Words& words, const WrongWords* report, int launches,
                           const std::string& work) {
  const WrongWords found = rank.read(report);
  if (found.launches != launches) {
    throw wrong_result(std::to_string(found.launches) + " of " + std::to_string(launches) +
                       " checks ran in " + work);
  }
  if (found.count == 0) return;

  const std::uint64_t index = ~found.inverted_first;
  const auto* address = reinterpret_cast<const std::uint64_t*>(words.data) + index;
  const WordPair pair = pair_at(words.pattern, index / 2);
  throw wrong_result("address " + address_text(address) + " (byte " +
                     std::to_string(index * sizeof(*address)) + " of " + std::to_string(words.bytes) +
                     "): expected " + hex_text(index % 2 == 0 ? pair.first : pair.second) + ", now holds " +
                     hex_text(rank.read(address)) + "; " + std::to_string(found.count) +
                     " wrong, with flipped bits " + hex_text(found.flipped_bits) + ", in " + work);
}

void verify_words(Rank& rank, const Words& words, const std::string& work) {
  auto* report = rank.cleared_report<WrongWords>();
  check(compare_words(words, report, rank.stream()), "launching a kernel");
  expect_no_wrong_words(rank, words, report, 1, work);
}

}  // namespace gauntlet::worker
