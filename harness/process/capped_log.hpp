#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "process/files.hpp"

namespace gauntlet::process {

// A log file that keeps the head and the tail of however much is written. The head reaches the file at
// once, so that it can be followed; the tail is added by `finish`.
class CappedLog {
 public:
  static constexpr std::size_t default_part_bytes = 4 << 20;

  explicit CappedLog(std::filesystem::path path, std::size_t part_bytes = default_part_bytes);

  void write(std::string_view bytes);

  // A line from Gauntlet itself.
  void note(std::string_view text);

  bool is_empty() const { return head_.empty(); }

  // What the file would hold if it were finished now.
  std::string text() const { return head_ + ending(); }

  // Nothing may be written afterwards.
  void finish() const { file_.write(ending()); }

 private:
  std::string ending() const;

  AppendedFile file_;
  std::size_t part_bytes_;
  std::string head_;
  std::string tail_;
  std::uint64_t bytes_after_head_ = 0;
  bool at_line_start_ = true;
};

}  // namespace gauntlet::process
