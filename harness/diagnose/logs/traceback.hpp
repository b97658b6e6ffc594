#pragma once

// The places in source code that a failed test's text names.

#include <optional>
#include <string_view>
#include <vector>

#include "model/tests/tests.hpp"

namespace gauntlet::diagnose {

struct SourceLine {
  std::string_view file;
  int line = 0;
};

// The place in a line of a traceback, or in the line that starts a failed assertion.
std::optional<SourceLine> source_line_in(std::string_view line);

// The frames of the last exception, the innermost last; or else just the first assertion that failed. They
// point into the test.
std::vector<SourceLine> frames_of(const TestCase& test);

// The line that says what went wrong, from the diagnosis or the message.
std::string error_line(const TestCase& test);

}  // namespace gauntlet::diagnose
