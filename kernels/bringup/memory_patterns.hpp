#pragma once

// The memory_test kernel. A file of that name would be taken for a unit test.

#include "bringup/words.hpp"
#include "core/registry.hpp"

namespace gauntlet::worker {

// Puts work on the stream between the writing of a pattern and its check.
using Meddler = std::function<void(const Rank&, const Words&)>;

Kernel memory_test(Meddler meddle);

}  // namespace gauntlet::worker
