#pragma once

#include <string>
#include <vector>

#include "report/tables/layout.hpp"

namespace gauntlet {

// One page that needs no other file.
std::string html_report(const RunRecord& record, const Grid& grid, const std::vector<Layout>& layouts);

}  // namespace gauntlet
