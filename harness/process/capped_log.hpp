#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "process/files.hpp"

namespace gauntlet::process {

// Rewrites a stream, and may hold some of it back until more has come.
struct LogFilter {
  std::function<std::string(std::string_view)> feed;
  std::function<std::string()> held_back;  // what is still due if nothing more comes

  // From an object that has those two methods.
  template <typename Filter>
  static LogFilter of(Filter filter) {
    const auto shared = std::make_shared<Filter>(std::move(filter));
    return {[shared](std::string_view bytes) { return shared->feed(bytes); },
            [shared] { return shared->held_back(); }};
  }
};

// A log file that keeps the head and the tail of however much is written. The head reaches the file at
// once, so that it can be followed; the tail is added by `finish`.
class CappedLog {
 public:
  static constexpr std::size_t default_part_bytes = 4 << 20;

  explicit CappedLog(std::filesystem::path path, std::size_t part_bytes = default_part_bytes);

  // All bytes pass the filter before they are capped, so that the cap cannot cut what it looks for.
  CappedLog(std::filesystem::path path, LogFilter filter, std::size_t part_bytes = default_part_bytes);

  void write(std::string_view bytes);

  // A line from Gauntlet itself.
  void note(std::string_view text);

  bool is_empty() const { return is_empty_; }

  // Whether the file is no longer at its path, as after `git clean`.
  bool is_deleted() const { return file_.is_deleted(); }

  // What the file would hold if it were finished now.
  std::string text() const { return head_ + ending(); }

  // Nothing may be written afterwards.
  void finish() const { file_.write(ending()); }

 private:
  void keep(std::string_view bytes);
  std::string ending() const;

  AppendedFile file_;
  LogFilter filter_;
  std::size_t part_bytes_;
  std::string head_;
  std::string tail_;
  std::uint64_t bytes_after_head_ = 0;
  bool at_line_start_ = true;
  bool is_empty_ = true;
};

}  // namespace gauntlet::process
