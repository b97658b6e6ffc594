#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "diagnose/findings/observation.hpp"
#include "model/finding.hpp"

namespace gauntlet::diagnose {

// The few candidates whose results best tell each finding from its alternatives, as ascending indices.
// The candidates are cells that have not run. Run these, find explanations again, and repeat until none come.
std::vector<std::size_t> deciding_cells(const std::vector<Finding>& findings,
                                        std::span<const Cell> candidates);

// Candidates for a matrix that is too large to list: the finding's cells with some axes changed to other
// values of the suite. None has been observed, but the matrix may exclude some.
std::vector<Axes> neighbours_to_try(const Finding& finding, std::span<const Observation> observations);

}  // namespace gauntlet::diagnose
