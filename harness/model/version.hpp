#pragma once

#include <compare>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gauntlet::inline model {

// Numbers joined by dots. Missing parts compare as zero, so 13 equals 13.0.
class Version {
 public:
  Version() = default;
  Version(std::initializer_list<int> parts);

  static std::optional<Version> parse(std::string_view text);

  // Also takes the spelling of wheels: cu128 is 12.8.
  static std::optional<Version> parse_cuda(std::string_view text);

  // As CUDA and NVML report it: 12080 is 12.8.
  static Version of_cuda_number(int number) { return {number / 1000, number % 1000 / 10}; }

  bool empty() const { return parts_.empty(); }
  std::size_t size() const { return parts_.size(); }
  int part(std::size_t index) const { return index < parts_.size() ? parts_[index] : 0; }
  Version first(std::size_t count) const;

  // 12.8.1 starts with 12 and with 12.8, and everything starts with the empty version.
  bool starts_with(const Version& prefix) const;

  // As it was written, with the leading zeros of a driver such as 580.65.06.
  const std::string& text() const { return text_; }

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }

 private:
  std::vector<int> parts_;
  std::string text_;
};

}  // namespace gauntlet::inline model
