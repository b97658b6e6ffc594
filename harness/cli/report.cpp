#include "cli/commands.hpp"
#include "run/reporting.hpp"

namespace gauntlet::cli {

Subcommand report_command() {
  static ReportRequest request;
  return {"report",
          "Merge runs, and write a report of them to standard output",
          "  gauntlet report results --rows cuda --columns arch\n"
          "  gauntlet report shard-* --format html > report.html\n"
          "  gauntlet report hopper ampere --rows gpu,driver --columns cuda --format csv",
          {{"DIR", &request.folders, "", "Folders of results: shards, reruns or runs on other clusters"},
           format_option(request.format, {"markdown", "html", "junit", "json", "csv"}),
           {"--rows", &request.rows, "A,B", "The table's rows: axes, suite, gpu, driver or label.KEY"},
           {"--columns", &request.columns, "C", "Its columns, likewise"},
           {"--allow-mixed-commits", &request.allow_mixed_commits, "",
            "Merge runs of different commits, and say so in the report"}},
          [] {
            print_report(request);
            return 0;
          }};
}

}  // namespace gauntlet::cli
