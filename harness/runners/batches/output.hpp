#pragma once

// Bounded buffers for what a runner prints.

#include <algorithm>
#include <string>
#include <string_view>

namespace gauntlet::runners::batches {

// Of a failure's message, and of the output that goes with it.
inline constexpr std::size_t message_bytes = 4 << 10;
inline constexpr std::size_t text_bytes = 16 << 10;

inline std::string_view last_bytes(std::string_view text, std::size_t count = text_bytes) {
  return text.substr(text.size() - std::min(text.size(), count));
}

// Keeps at least the last `limit` bytes of a stream, and at most twice that.
class OutputTail {
 public:
  explicit OutputTail(std::size_t limit = text_bytes) : limit_(limit) {}

  void append(std::string_view bytes) {
    text_ += bytes;
    if (text_.size() <= 2 * limit_) return;
    dropped_ += text_.size() - limit_;
    text_.erase(0, text_.size() - limit_);
  }

  // Offsets count from the start of the stream.
  std::size_t end() const { return dropped_ + text_.size(); }
  std::string_view from(std::size_t offset) const { return last_bytes(text_, end() - offset); }
  std::string_view text() const { return text_; }

 private:
  std::size_t limit_;
  std::size_t dropped_ = 0;
  std::string text_;
};

// Gives whole lines, without their ends. Of a very long line it gives the start.
class LineSplitter {
 public:
  void feed(std::string_view bytes, const auto& take_line) {
    constexpr std::size_t longest = 256 << 10;
    while (!bytes.empty()) {
      const std::size_t end = bytes.find('\n');
      line_ += bytes.substr(0, std::min(end, longest - line_.size()));
      if (end == std::string_view::npos) return;
      take_line(std::string_view(line_));
      line_.clear();
      bytes.remove_prefix(end + 1);
    }
  }

 private:
  std::string line_;
};

}  // namespace gauntlet::runners::batches
