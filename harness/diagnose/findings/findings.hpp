#pragma once

#include <span>
#include <vector>

#include "diagnose/findings/observation.hpp"
#include "model/finding.hpp"

namespace gauntlet::diagnose {

// Whether a finding may name an observed version, which no cell can be chosen by.
enum class ObservedVersions { count, ignored };

// For each group of cells that failed alike, the simplest conditions that set it apart from the cells of its
// suite that passed. Every `failed` cell is in some finding: those that follow no pattern share one that has
// neither terms nor places, and whose text says so. In a term, the value "" stands for a lack of the axis.
// Failed tests have findings of their own; see test_findings.hpp.
// Pass the cells that did not run too: they are no evidence, but show which combinations need no trying.
std::vector<Finding> find_explanations(std::span<const Observation> observations,
                                       ObservedVersions versions = ObservedVersions::count);

}  // namespace gauntlet::diagnose
