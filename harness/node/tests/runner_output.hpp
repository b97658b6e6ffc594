#pragma once

#include <string>
#include <string_view>

namespace gauntlet::node {

// For a command that left no report: the line near the end of its output in which a known test runner
// says that it ran nothing. "" if there is none, or if any part of the output shows that tests did run.
std::string why_no_test_ran(std::string_view output);

}  // namespace gauntlet::node
