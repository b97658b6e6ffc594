#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "diagnose/findings/observation.hpp"

namespace gauntlet::diagnose {

// Whether the gravest problem of a failed cell is a test, so that the findings for its tests speak for it.
bool is_explained_by_tests(const Outcome& outcome);

// The other `failed` ones among the observations of one suite, as groups of indices; the largest group first.
// Failures are alike where they have the same cause and detail, and their evidence (else their reason)
// differs only in numbers, addresses, ranks, paths, temporary names, host names and the suite's axis values.
std::vector<std::vector<std::size_t>> group_failures(std::span<const Observation> observations);

}  // namespace gauntlet::diagnose
