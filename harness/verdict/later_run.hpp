#pragma once

// Whether a later run of a cell, a retry or a rerun, has really tested what went wrong in an earlier one.

#include <span>

#include "model/job.hpp"
#include "model/tests/tests.hpp"

namespace gauntlet::verdict {

// "" if the later tests show that the problem is gone. Otherwise what they lack: "did not run a::b".
std::string why_it_remains(const Job& job, const Problem& problem, const TestsById& earlier,
                           const TestsById& later);

// The ids of the tests that failed in a run, or were `owed` before it and did not pass in it.
std::vector<std::string> tests_owed_after(const TestList& tests, std::span<const std::string> owed);

}  // namespace gauntlet::verdict
