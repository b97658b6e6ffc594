#pragma once

#include <string>
#include <vector>

#include "report/tables/layout.hpp"

namespace gauntlet::report {

// One page that needs no other file.
std::string html_report(const results::RunRecord& record, const Grid& grid,
                        const std::vector<Layout>& layouts);

}  // namespace gauntlet::report
