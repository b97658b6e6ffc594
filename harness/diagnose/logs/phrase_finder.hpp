#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace gauntlet::diagnose {

// Finds any of some hundred phrases, whatever their case, with one table look-up for each byte of text.
class PhraseFinder {
 public:
  static constexpr std::size_t shortest_phrase = 6;

  struct Phrase {
    std::string_view text;
    std::size_t label;
  };

  struct Hit {
    std::size_t label;
    std::size_t at;

    auto operator<=>(const Hit&) const = default;
  };

  // Throws std::invalid_argument for a phrase that is too short.
  explicit PhraseFinder(const std::vector<Phrase>& phrases);

  // Where the first phrase at or after `from` starts, or npos.
  std::size_t find(std::string_view text, std::size_t from) const;

  // The first hit of each label, in the order of the labels.
  std::vector<Hit> hits_in(std::string_view text) const;

 private:
  const std::vector<Phrase>& phrases_that_may_start(std::string_view text) const;

  std::vector<std::uint16_t> bucket_of_hash_;  // 0 for none
  std::vector<std::vector<Phrase>> buckets_;
};

}  // namespace gauntlet::diagnose
