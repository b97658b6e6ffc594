#pragma once

#include <string>
#include <vector>

#include "core/pattern_kernels.hpp"
#include "core/rank.hpp"

namespace gauntlet::worker {

void fill(Rank& rank, const Dataset& data, const std::vector<Span>& spans);

// Waits for the stream. Throws a wrong-result Failure that names the first element that differs.
void verify(Rank& rank, const Dataset& data, const std::vector<Span>& spans, const std::string& launch);

}  // namespace gauntlet::worker
