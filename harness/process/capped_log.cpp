#include "process/capped_log.hpp"

#include <fmt/format.h>

namespace gauntlet::process {

CappedLog::CappedLog(std::filesystem::path path, std::size_t part_bytes)
    : file_(std::move(path)), part_bytes_(part_bytes) {}

void CappedLog::write(std::string_view bytes) {
  if (bytes.empty()) return;
  at_line_start_ = bytes.ends_with('\n');
  const std::string_view head = bytes.substr(0, part_bytes_ - head_.size());
  file_.write(head);
  head_ += head;
  bytes.remove_prefix(head.size());
  bytes_after_head_ += bytes.size();
  tail_ += bytes;
  // Trimming only at twice the size moves each byte at most once.
  if (tail_.size() > 2 * part_bytes_) tail_.erase(0, tail_.size() - part_bytes_);
}

void CappedLog::note(std::string_view text) {
  write(fmt::format("{}[gauntlet] {}\n", at_line_start_ ? "" : "\n", text));
}

std::string CappedLog::ending() const {
  if (bytes_after_head_ <= part_bytes_) return tail_;
  return fmt::format("\n[gauntlet] {} bytes of output left out\n{}", bytes_after_head_ - part_bytes_,
                     std::string_view(tail_).substr(tail_.size() - part_bytes_));
}

}  // namespace gauntlet::process
