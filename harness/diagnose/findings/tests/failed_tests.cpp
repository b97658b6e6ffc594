#include "diagnose/findings/tests/failed_tests.hpp"

#include <fmt/format.h>

#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "diagnose/findings/tests/gist.hpp"
#include "diagnose/logs/traceback.hpp"
#include "model/text.hpp"

namespace gauntlet::diagnose {
namespace {

// Numbers the ways in which errors arose.
class ErrorOrigins {
 public:
  explicit ErrorOrigins(std::span<const Observation> rows) : gist_(rows) {}

  std::uint32_t of(const TestCase& test) {
    const Cause cause = test.diagnosis ? test.diagnosis->cause : Cause::test_failure;
    const std::vector<SourceLine> frames = frames_of(test);
    if (frames.empty()) return by_words(cause, test);
    // Folders differ between cells, as their environments do.
    const auto& [file, line] = frames.back();
    const std::string place =
        fmt::format("{} at {}:{}", name_of(cause), file.substr(file.rfind('/') + 1), line);
    if (frames.size() > 1) return number_of(cause, place);
    // A test's parameters may change the words, so the first error at a place speaks for the others.
    const auto [known, is_new] = numbers_.try_emplace(stable_hash(place));
    if (!is_new) return known->second;
    std::uint32_t& number = known->second;
    return number = by_words(cause, test);
  }

  std::vector<Cause> causes;

 private:
  std::uint32_t by_words(Cause cause, const TestCase& test) {
    std::string words = error_line(test);
    // Some messages name their test. A very short name would match by accident.
    for (const std::string& name : {test.id(), test.name, test.name.substr(0, test.name.find('['))}) {
      if (const auto at = words.find(name); name.size() > 3 && at != words.npos) words.erase(at, name.size());
    }
    return number_of(cause, fmt::format("{}: {}", name_of(cause), gist_.of(words)));
  }

  std::uint32_t number_of(Cause cause, const std::string& key) {
    const auto [known, is_new] = numbers_.try_emplace(stable_hash(key), causes.size());
    if (is_new) causes.push_back(cause);
    return known->second;
  }

  Gist gist_;
  std::unordered_map<std::uint64_t, std::uint32_t> numbers_;
};

void add_to_sample(std::vector<std::uint64_t>& sample, std::uint64_t hash) {
  constexpr std::size_t sample_size = 32;
  if (sample.size() == sample_size && hash >= sample.back()) return;
  sample.insert(std::ranges::upper_bound(sample, hash), hash);
  if (sample.size() > sample_size) sample.pop_back();
}

class TestFollower {
 public:
  explicit TestFollower(std::span<const Observation> rows) : rows_(rows), origins_(rows) {}

  FailedTests follow() && {
    for (std::uint32_t row = 0; row < rows_.size(); ++row) add_failures(row);
    if (tracks_.empty()) return {};
    found_.samples.resize(rows_.size());
    for (std::uint32_t row = 0; row < rows_.size(); ++row) add_other_results(row);
    group();
    return std::move(found_);
  }

 private:
  static constexpr std::uint32_t no_row = -1;

  struct Track {
    SharedLists::List passed = 0;
    std::uint32_t last_unclean_row = no_row;
    std::uint32_t unclean_rows = 0;  // in which it failed or was flaky
  };

  // One test's failures of one origin.
  struct Failures {
    std::uint32_t test;
    std::uint32_t origin;
    SharedLists::List rows = 0;
    std::uint32_t count = 0;
  };

  void add_failures(std::uint32_t row) {
    const Outcome& outcome = *rows_[row].outcome;
    if (outcome.status != Status::failed) return;
    outcome.tests.for_each_failure([&](const TestCase& test) {
      if (test.excuse != Excuse::none) return;
      std::string id = test.id();
      const auto [known, is_new_test] = number_of_test_.try_emplace(stable_hash(id), tracks_.size());
      if (is_new_test) {
        tracks_.emplace_back();
        found_.ids.push_back(std::move(id));
      }
      const std::uint32_t origin = origins_.of(test);
      const auto [entry, is_new] =
          number_of_failures_.try_emplace(std::uint64_t{known->second} << 32 | origin, failures_.size());
      if (is_new) failures_.push_back({known->second, origin});
      Failures& failures = failures_[entry->second];
      if (found_.rows.ends_with(failures.rows, row)) return;
      failures.rows = found_.rows.extended(failures.rows, row);
      ++failures.count;
    });
    found_.rows.end_round();
  }

  // Several ranks may report a test of one id. It has passed only if it did on all.
  void add_other_results(std::uint32_t row) {
    const Outcome& outcome = *rows_[row].outcome;
    if (!was_tested(outcome.status)) return;
    std::vector<Track*> passes;
    outcome.tests.for_each([&](const TestCase& test) {
      if (!test.is_failure() && test.result != TestCase::Result::passed) return;
      const std::uint64_t hash = stable_hash(test.id());
      add_to_sample(found_.samples[row], hash);
      const auto known = number_of_test_.find(hash);
      if (known == number_of_test_.end()) return;
      Track& track = tracks_[known->second];
      if (!test.is_failure() && test.excuse == Excuse::none && outcome.vouches_for_its_tests()) {
        passes.push_back(&track);
      } else if (std::exchange(track.last_unclean_row, row) != row) {
        ++track.unclean_rows;
      }
    });
    for (Track* track : passes) {
      if (track->last_unclean_row != row && !found_.rows.ends_with(track->passed, row))
        track->passed = found_.rows.extended(track->passed, row);
    }
    found_.rows.end_round();
  }

  void group() {
    std::map<std::tuple<std::uint32_t, SharedLists::List, SharedLists::List, bool>, std::size_t> numbers;
    for (const auto& [test, origin, rows, count] : failures_) {
      const Track& track = tracks_[test];
      const bool has_others = track.unclean_rows > count;
      const auto [known, is_new] =
          numbers.try_emplace({origin, rows, track.passed, has_others}, numbers.size());
      if (is_new) found_.groups.push_back({origins_.causes[origin], origin, rows, track.passed, has_others});
      found_.groups[known->second].tests.push_back(test);
      found_.groups[known->second].failures += count;
    }
  }

  std::span<const Observation> rows_;
  ErrorOrigins origins_;
  FailedTests found_;
  std::vector<Track> tracks_;
  std::vector<Failures> failures_;
  std::unordered_map<std::uint64_t, std::uint32_t> number_of_test_;  // by the id's hash
  std::unordered_map<std::uint64_t, std::uint32_t> number_of_failures_;
};

}  // namespace

FailedTests find_failed_tests(std::span<const Observation> rows) {
  return TestFollower(rows).follow();
}

}  // namespace gauntlet::diagnose
