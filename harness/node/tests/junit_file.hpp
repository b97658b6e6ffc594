#pragma once

#include <optional>
#include <string_view>

#include "node/tests/test_report.hpp"

namespace gauntlet::node {

// Gives each test of a JUnit file to `sink`, in order. Returns nothing if the XML is something else.
// Throws std::runtime_error, before any test is given, for a JUnit file that is damaged, since its
// failures may be what is missing.
std::optional<ReportExtras> read_junit(std::string_view xml, std::string_view file_name,
                                       const TestSink& sink);

// Whether this is a test runner's own kind of XML, which Gauntlet does not read.
bool is_report_in_another_format(std::string_view xml);

}  // namespace gauntlet::node
