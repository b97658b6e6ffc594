#pragma once

// Which toolkit builds for which target, and which code runs on which GPU. Whatever the tables do not
// know is taken to work, so that a new GPU or toolkit is tried rather than refused.

#include <optional>
#include <string>

#include "model/inventory.hpp"
#include "model/target.hpp"

namespace gauntlet::compat {

// Why no toolkit of this version builds for the target, with the remedy; "" if one may. The version may
// be partial (12) or empty.
std::string why_cannot_build(const Version& cuda, const Target& target);

// The same for a toolkit that was found, whose own list of targets beats the table.
std::string why_cannot_build(const Toolkit& toolkit, const Target& target);

// Why code built for the target cannot run on a GPU of this capability; "" if it can.
std::string why_cannot_run(const Target& target, int capability);

// The machine code that suits the GPU best among those that the toolkit builds.
std::optional<Target> native_target(const Toolkit& toolkit, int capability);

}  // namespace gauntlet::compat
