#pragma once

#include "model/embedded_file.hpp"

namespace gauntlet {

// kernels/ and harness/protocol/. Because they are part of this program, the worker always speaks the
// same protocol, and a node needs no other file.
EmbeddedFiles worker_sources();

}  // namespace gauntlet
