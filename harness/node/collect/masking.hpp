#pragma once

// Secrets are masked on the node, which alone knows all that its tasks could see.

#include "model/evidence.hpp"
#include "model/masking/secrets.hpp"
#include "model/suite.hpp"
#include "process/environment.hpp"

namespace gauntlet::node {

void add_secrets(const process::Environment& environment, Secrets& secrets);

// Those in the environment of this process.
Secrets own_secrets();

void mask_secrets(const Secrets& secrets, const Suite& suite, TestCase& test);

// All but its tests, which are masked as they are read, and what comes from its log, which is as it is
// written.
void mask_secrets(const Secrets& secrets, Evidence& evidence);

}  // namespace gauntlet::node
