#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/outcome.hpp"

namespace gauntlet::node {

// The test cases of a JUnit file, or nothing if the XML is something else. Throws std::runtime_error for
// a JUnit file that is damaged, since its failures may be what is missing.
std::optional<std::vector<TestCase>> read_junit(std::string_view xml, std::string_view file_name);

}  // namespace gauntlet::node
