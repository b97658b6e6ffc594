#pragma once

#include <map>
#include <string>
#include <string_view>

namespace gauntlet::node {

// The NAME=VALUE words that a suite's `probe` printed: one a line, or several with spaces between. Other
// lines are warnings and the like.
std::map<std::string, std::string> probe_facts(std::string_view output);

}  // namespace gauntlet::node
