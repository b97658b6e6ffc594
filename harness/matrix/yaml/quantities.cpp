#include "matrix/yaml/quantities.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

struct Unit {
  std::string_view spellings;
  double factor;
};

constexpr std::array time_units{
    Unit{"ms", 1e-3},
    Unit{"s sec secs second seconds", 1},
    Unit{"m min mins minute minutes", 60},
    Unit{"h hr hrs hour hours", 60 * 60},
    Unit{"d day days", 24 * 60 * 60},
};

constexpr std::array size_units{
    Unit{"b byte bytes", 1},  Unit{"k kb kib", 0x1p10}, Unit{"m mb mib", 0x1p20},
    Unit{"g gb gib", 0x1p30}, Unit{"t tb tib", 0x1p40},
};

constexpr std::string_view numerals = "0123456789.";

std::string_view take_until(std::string_view& text, std::size_t end) {
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(taken.size());
  return trim(taken);
}

// Takes one number and its unit from the start of the text.
std::optional<double> take_amount(std::string_view& text, std::span<const Unit> units) {
  const auto number = parse_number<double>(take_until(text, text.find_first_not_of(numerals)));
  const std::string name = lower_case(take_until(text, text.find_first_of(numerals)));
  for (const Unit& unit : units) {
    if (number && std::ranges::count(split(unit.spellings, ' '), name) > 0) return *number * unit.factor;
  }
  return std::nullopt;
}

bool is_bare_number(std::string_view text) {
  return text.find_first_not_of(numerals) == std::string_view::npos;
}

}  // namespace

std::optional<double> parse_seconds(std::string_view text) {
  text = trim(text);
  if (is_bare_number(text)) return parse_number<double>(text);
  double seconds = 0;
  while (!text.empty()) {
    const auto amount = take_amount(text, time_units);
    if (!amount) return std::nullopt;
    seconds += *amount;
  }
  return seconds;
}

std::optional<double> parse_bytes(std::string_view text) {
  text = trim(text);
  if (is_bare_number(text)) return parse_number<std::uint64_t>(text);
  const auto amount = take_amount(text, size_units);
  return text.empty() ? amount : std::nullopt;
}

}  // namespace gauntlet::matrix
