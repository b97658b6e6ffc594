#pragma once

// The parts of a text that must be masked.

#include <re2/re2.h>

#include <string>
#include <string_view>
#include <vector>

namespace gauntlet::inline model::masking {

using Span = std::pair<std::size_t, std::size_t>;  // its begin and end

inline constexpr auto none = std::string_view::npos;
inline constexpr std::string_view mask = "***";

inline bool matches(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

// Gives the position from which the answer depends on the text that follows.
std::size_t find_url_passwords(std::string_view text, bool more_follows, std::vector<Span>& spans);

// Spans that overlap or touch give one mask. They may reach beyond the text.
std::string with_masks(std::string_view text, std::vector<Span>& spans, bool& ends_in_mask);
std::string with_masks(std::string_view text, std::vector<Span>& spans);

}  // namespace gauntlet::inline model::masking
