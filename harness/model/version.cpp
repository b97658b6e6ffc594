#include "model/version.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/text.hpp"

namespace gauntlet::inline model {

Version::Version(std::initializer_list<int> parts)
    : parts_(parts), text_(fmt::format("{}", fmt::join(parts, "."))) {}

std::optional<Version> Version::parse(std::string_view text) {
  Version version;
  for (const std::string_view digits : split(text, '.')) {
    const auto part = parse_number<int>(digits);
    if (!part || digits.starts_with('-')) return std::nullopt;
    version.parts_.push_back(*part);
  }
  version.text_ = text;
  return version;
}

std::optional<Version> Version::parse_cuda(std::string_view text) {
  if (!equal_ignoring_case(text.substr(0, 2), "cu")) return parse(text);
  const auto number = parse_number<int>(text.substr(2));
  if (!number || *number < 10) return std::nullopt;
  // cu12 names a major version, as in nvidia-nccl-cu12; cu92 and cu128 end in the minor one.
  if (*number < 50) return Version{*number};
  return Version{*number / 10, *number % 10};
}

Version Version::first(std::size_t count) const {
  if (count >= size()) return *this;
  auto digits = split(text_, '.');
  digits.resize(count);
  return parse(join(digits, ".")).value_or(Version{});
}

bool Version::starts_with(const Version& prefix) const {
  return prefix.size() <= size() && std::equal(prefix.parts_.begin(), prefix.parts_.end(), parts_.begin());
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  for (std::size_t index = 0; index < std::max(size(), other.size()); ++index) {
    if (part(index) != other.part(index)) return part(index) <=> other.part(index);
  }
  return std::strong_ordering::equal;
}

}  // namespace gauntlet::inline model
