#pragma once

#include <string>
#include <string_view>

namespace gauntlet::node {

// For a command that left no report: the line in which a known test runner says that it ran nothing or, if
// the command failed, that it could not start. "" if there is none, or if the output shows tests that did
// run.
std::string why_no_test_ran(std::string_view output, bool has_failed = false);

// Whether a known test runner stopped before its last test, which its report need not show.
bool says_it_quit_early(std::string_view output);

// What a known runner says has failed outside its tests, where its report may not; or "".
std::string failure_outside_tests(std::string_view output);

}  // namespace gauntlet::node
