#pragma once

#include <string>
#include <string_view>

#include "model/outcome.hpp"
#include "process/child.hpp"

namespace gauntlet {

// Fails the outcome with the cause that the log shows, or else with `otherwise`. `what` says how it ended.
void fail_by_log(Outcome& outcome, std::string_view log, Cause otherwise, const std::string& what);

// Whether a signal ended the process or, where it is a shell, its last command.
bool crashed(const Exit& exit);

}  // namespace gauntlet
