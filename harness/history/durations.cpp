#include "history/durations.hpp"

#include <fmt/format.h>

#include <fstream>
#include <map>

#include "model/text.hpp"
#include "node/discover/folders.hpp"

namespace gauntlet::history {

namespace fs = std::filesystem;

fs::path durations_file(const std::string& matrix_file) {
  return node::cache_folder(process::Environment::current()) / "durations" /
         hex_digest(fs::absolute(matrix_file).lexically_normal().string());
}

Durations::Durations(const std::string& matrix_file) : file_(durations_file(matrix_file)) {
  std::ifstream lines(file_);
  std::uint64_t hash = 0;
  for (std::uint64_t milliseconds = 0; lines >> hash >> milliseconds;)
    seconds_[hash] = static_cast<double>(milliseconds) / 1e3;
}

bool Durations::knows(const Cell& cell) const {
  return seconds_.contains(stable_hash(cell.id));
}

std::vector<double> Durations::expected_seconds(const std::vector<schedule::PlannedJob>& jobs) const {
  struct Sum {
    double seconds = 0;
    double cells = 0;
  };
  std::map<const Suite*, Sum> suites;
  std::vector<double> expected(jobs.size(), -1);
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    const auto known = seconds_.find(stable_hash(jobs[at].job->cell.id));
    if (known == seconds_.end() || !jobs[at].demand) continue;
    expected[at] = known->second;
    Sum& sum = suites[jobs[at].job->suite.get()];
    sum = {sum.seconds + known->second, sum.cells + 1};
  }
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    if (expected[at] >= 0 || !jobs[at].demand) continue;
    const Sum& sum = suites[jobs[at].job->suite.get()];
    expected[at] = sum.cells > 0 ? sum.seconds / sum.cells : unknown_duration_seconds;
  }
  return expected;
}

void Durations::store(std::span<const results::CellResult> cells) {
  for (const results::CellResult& result : cells) {
    const Outcome& outcome = result.outcome;
    if (!was_tested(outcome.status)) continue;
    seconds_[stable_hash(result.cell.id)] =
        outcome.attempts.empty() ? outcome.seconds : outcome.attempts.front().seconds;
  }
  std::string text;
  for (const auto& [hash, seconds] : seconds_)
    fmt::format_to(std::back_inserter(text), "{} {:.0f}\n", hash, seconds * 1e3);
  std::error_code read_only_cache;
  fs::create_directories(file_.parent_path(), read_only_cache);
  std::ofstream(file_) << text;
}

}  // namespace gauntlet::history
