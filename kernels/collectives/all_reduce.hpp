#pragma once

#include "core/collective.hpp"

namespace gauntlet::worker {

// The fault kernels are built on these.
Shape all_reduce_shape(const Role& role);
void enqueue_all_reduce(const Call& call);

}  // namespace gauntlet::worker
