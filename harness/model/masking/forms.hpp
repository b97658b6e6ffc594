#pragma once

// The ways in which shells, JSON, XML and URLs write a value.

#include <string>
#include <string_view>
#include <vector>

namespace gauntlet::inline model::masking {

std::vector<std::string> forms_of(std::string_view line);
std::string percent_decoded(std::string_view text);

// "abc" for "Bearer abc".
std::string_view without_scheme_word(std::string_view value);

}  // namespace gauntlet::inline model::masking
