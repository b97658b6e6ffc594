#pragma once

#include <string>
#include <vector>

#include "report/tables/layout.hpp"

namespace gauntlet::report {

// The tables with their footnotes, and then the verdict. A spreadsheet takes no field for a formula.
std::string csv_report(const results::RunRecord& record, const Grid& grid,
                       const std::vector<Layout>& layouts);

}  // namespace gauntlet::report
