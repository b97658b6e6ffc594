#pragma once

// Whether a later run of a cell, a retry or a rerun, has really tested what went wrong in an earlier one.

#include "model/job.hpp"
#include "model/tests.hpp"

namespace gauntlet::verdict {

// "" if the later tests show that the problem is gone. Otherwise what they lack: "did not run a::b".
std::string why_it_remains(const Job& job, const Problem& problem, const TestsById& earlier,
                           const TestsById& later);

}  // namespace gauntlet::verdict
