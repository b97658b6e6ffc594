#pragma once

#include <fmt/format.h>

#include "model/tests/tests.hpp"
#include "process/capped_log.hpp"
#include "process/deadline.hpp"

namespace gauntlet::node {

// Puts the output of several processes into one log, and says whose it is.
class PoolLog {
 public:
  explicit PoolLog(process::CappedLog& log) : log_(log) {}

  void write(int process, std::string_view lines) {
    if (lines.empty()) return;
    if (std::exchange(last_process_, process) != process) log_.note(fmt::format("process {}:", process));
    log_.write(lines);
  }

  void note(std::string_view text) {
    log_.note(fmt::format("{:.2f} s: {}", process::seconds_since(began_), text));
    last_process_ = -1;
  }

  void note_failure(const std::string& id, const TestCase& test, bool was_sharing) {
    constexpr int most_logged = 50;
    if (++failures_ > most_logged) return;
    note(fmt::format("failed test{}: {}", was_sharing ? ", beside others" : "", id));
    log_.write(test.message + "\n" + test.text + "\n");
  }

 private:
  process::CappedLog& log_;
  process::Clock::time_point began_ = process::Clock::now();
  int last_process_ = -1;
  int failures_ = 0;
};

}  // namespace gauntlet::node
