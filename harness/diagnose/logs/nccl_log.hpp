#pragma once

#include <string_view>

#include "model/evidence.hpp"

namespace gauntlet::diagnose {

// Adds what these lines show. They come from NCCL_DEBUG=INFO with the subsystems INIT and TUNING.
void read_nccl_log(std::string_view log, NcclEvidence& evidence);

}  // namespace gauntlet::diagnose
