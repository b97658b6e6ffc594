#include "process/capped_log.hpp"

#include <fmt/format.h>

namespace gauntlet::process {

CappedLog::CappedLog(std::filesystem::path path, std::size_t part_bytes)
    : CappedLog(std::move(path), {}, part_bytes) {}

CappedLog::CappedLog(std::filesystem::path path, LogFilter filter, std::size_t part_bytes)
    : file_(std::move(path)), filter_(std::move(filter)), part_bytes_(part_bytes) {}

void CappedLog::write(std::string_view bytes) {
  if (bytes.empty()) return;
  at_line_start_ = bytes.ends_with('\n');
  is_empty_ = false;
  keep(filter_.feed ? std::string_view(filter_.feed(bytes)) : bytes);
}

void CappedLog::keep(std::string_view bytes) {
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
  const std::string held = filter_.held_back ? filter_.held_back() : "";
  const std::string head = held.substr(0, part_bytes_ - head_.size());
  const std::string tail = tail_ + held.substr(head.size());
  const std::uint64_t after_head = bytes_after_head_ + held.size() - head.size();
  if (after_head <= part_bytes_) return head + tail;
  return fmt::format("{}\n[gauntlet] {} bytes of output left out\n{}", head, after_head - part_bytes_,
                     std::string_view(tail).substr(tail.size() - part_bytes_));
}

}  // namespace gauntlet::process
