#pragma once

// How tables show cells. An entry is named after the gravest mark among the cells behind it.

#include <array>
#include <string>
#include <string_view>

#include "results/run_record.hpp"

namespace gauntlet::report {

// The gravest is first.
enum class Mark {
  failed,
  disputed,
  known_failure,
  not_tested,
  old_driver,
  flaky,
  some_tests,
  rehearsed,
  unproved,
  shared_gpu,
  passed,
  no_gpu,
  compiled,
  skipped,  // only a test
  unsupported
};

struct MarkStyle {
  std::string_view symbol;  // so that no colour is needed
  std::string_view word;
  std::string_view tone;      // a class of the page's style sheet
  std::string_view partly{};  // the entry's name where other cells behind it work
  bool works = false;
};

inline constexpr std::array<MarkStyle, 15> mark_styles{{
    {"✗", "failed", "bad", "partly failed"},
    {"≠", "disputed", "bad", "", true},
    {"!", "known failure", "warn", "known failure in part"},
    {"?", "not tested", "gap", "partly tested"},
    {"⊘", "incompatible driver", "off", "partly incompatible"},
    {"≈", "flaky", "warn", "", true},
    {"◔", "passed in part", "weak", "", true},
    {"◇", "rehearsed", "weak", "", true},
    {"△", "passed without proof", "weak", "", true},
    {"◐", "passed on a shared GPU", "weak", "", true},
    {"✓", "passed", "good", "", true},
    {"○", "ran without a GPU", "plain", "", true},
    {"○", "compiled", "plain", "", true},
    {"»", "skipped", "off"},
    {"⊘", "incompatible", "off"},
}};

// Follows the name of an entry whose cells work, but for some that are unsupported.
inline constexpr std::string_view where_supported = " where supported";

using MarkCounts = std::array<std::size_t, mark_styles.size()>;

Mark mark_of(const results::RunInfo& info, const results::CellResult& result);

// A test's pass means no more than a pass of its cell would.
Mark mark_of_passed_tests(const results::RunInfo& info, const results::CellResult& result);
Mark mark_of(const TestCase& test, Mark of_a_pass);

// The cell's footnote, or "" for a plain pass.
std::string footnote_of(const results::RunInfo& info, const results::CellResult& result);

// "✗ partly failed (1 failed, 3 passed)".
std::string entry_text(const MarkCounts& counts);

}  // namespace gauntlet::report
