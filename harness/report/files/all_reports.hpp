#pragma once

#include <string>
#include <vector>

#include "results/run_record.hpp"

namespace gauntlet::report {

struct ReportFile {
  std::string name;
  std::string content;
};

// report.json, junit.xml (and junit-2.xml and so on for a large run), summary.md and report.html.
std::vector<ReportFile> all_reports(const results::RunRecord& record);

}  // namespace gauntlet::report
