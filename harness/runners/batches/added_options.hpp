#pragma once

#include <string>
#include <vector>

#include "model/suite.hpp"

namespace gauntlet::runners::batches {

// The program and arguments that run the command with these options after its own. A script gets them where
// it has "$@", or else at its last command, not counting what follows `|` or `||`. If that command sends its
// output to a file, the output comes here instead.
std::vector<std::string> words_with_options(Command command, const std::vector<std::string>& options);

// For looking for the user's own options.
std::string command_text(const Command& command);

}  // namespace gauntlet::runners::batches
