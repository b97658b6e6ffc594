#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace gauntlet::report {

// Numbers texts in the order in which they first come. The empty text is 0.
class TextPool {
 public:
  TextPool() = default;
  TextPool(TextPool&&) noexcept = default;  // and no copy, since the index points into the texts

  std::uint32_t number_of(std::string_view text) {
    if (text.empty()) return 0;
    if (const auto found = numbers_.find(text); found != numbers_.end()) return found->second;
    const auto number = static_cast<std::uint32_t>(texts_.size());
    numbers_.emplace(texts_.emplace_back(text), number);
    return number;
  }

  const std::deque<std::string>& texts() const { return texts_; }

 private:
  std::deque<std::string> texts_{""};
  std::unordered_map<std::string_view, std::uint32_t> numbers_;
};

}  // namespace gauntlet::report
