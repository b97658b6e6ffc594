#pragma once

#include <string>
#include <vector>

#include "report/tables/layout.hpp"

namespace gauntlet::report {

// Always smaller than the 1 MiB that GitHub takes as a step summary, and says what it had to leave out.
std::string markdown_report(const results::RunRecord& record, const Grid& grid,
                            const std::vector<Layout>& layouts);

}  // namespace gauntlet::report
