#pragma once

#include <set>
#include <string>

namespace gauntlet::matrix {

using VariableNames = std::set<std::string>;

// The variables that a shell script reads and counts on being given. This errs towards none: a name that
// also stands bare may be assigned, and with ${NAME-} or the like its absence has been thought of.
VariableNames variables_read(std::string_view script);

}  // namespace gauntlet::matrix
