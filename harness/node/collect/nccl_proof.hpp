#pragma once

#include "diagnose/logs/nccl_log.hpp"
#include "model/assignment.hpp"
#include "model/outcome.hpp"

namespace gauntlet::node {

// Records what NCCL used. If the outcome is a pass, takes that back unless it is what the cell names.
void apply_nccl_proof(const diagnose::NcclEvidence& evidence, const Assignment& assignment, Outcome& outcome);

}  // namespace gauntlet::node
