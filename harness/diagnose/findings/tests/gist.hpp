#pragma once

#include <span>
#include <string>
#include <unordered_set>

#include "diagnose/findings/observation.hpp"

namespace gauntlet::diagnose {

// Reduces a message to the words that are the same whenever it is given in these cells.
class Gist {
 public:
  explicit Gist(std::span<const Observation> observations);

  std::string of(std::string_view message) const;

 private:
  void ignore_words_of(std::string_view text);
  void ignore_value(const Value& value);

  std::unordered_set<std::string> ignored_;
};

}  // namespace gauntlet::diagnose
