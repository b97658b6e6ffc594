#pragma once

#include <string>
#include <vector>

#include "model/suite.hpp"

namespace gauntlet::runners {

// The program and arguments that run a command whose placeholders are filled.
std::vector<std::string> command_words(const Command& command);

}  // namespace gauntlet::runners
