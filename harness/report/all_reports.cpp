#include "report/all_reports.hpp"

#include "report/junit.hpp"
#include "report/summary.hpp"
#include "results/json_report.hpp"

namespace gauntlet {

std::vector<ReportFile> all_reports(const RunRecord& record) {
  std::vector<ReportFile> files;
  files.push_back({"report.json", json_report(record)});
  files.push_back({"junit.xml", junit_report(record)});
  files.push_back({"summary.md", "# " + verdict_text(verdict_of(record)) + "\n"});
  return files;
}

}  // namespace gauntlet
