#include "report/files/all_reports.hpp"

#include <fmt/format.h>

#include "report/files/html.hpp"
#include "report/files/junit.hpp"
#include "report/files/markdown.hpp"
#include "results/json_report.hpp"

namespace gauntlet::report {

std::vector<ReportFile> all_reports(const results::RunRecord& record) {
  std::vector<ReportFile> files;
  files.push_back({"report.json", results::json_report(record)});
  for (int number = 0; std::string& document : junit_reports(record, junit_file_limit_bytes))
    files.push_back({++number == 1 ? "junit.xml" : fmt::format("junit-{}.xml", number), std::move(document)});
  const Grid grid(record);
  const std::vector<Layout> layouts = choose_layouts(grid);
  files.push_back({"summary.md", markdown_report(record, grid, layouts)});
  files.push_back({"report.html", html_report(record, grid, layouts)});
  return files;
}

}  // namespace gauntlet::report
