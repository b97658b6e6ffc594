#include "run/reporting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "report/csv.hpp"
#include "report/html.hpp"
#include "report/junit.hpp"
#include "report/markdown.hpp"
#include "results/json_report.hpp"
#include "results/merge.hpp"
#include "run/findings.hpp"
#include "run/reading.hpp"

namespace gauntlet {
namespace {

std::vector<std::string> axis_names(std::string_view list) {
  std::vector<std::string> names;
  if (list.empty()) return names;
  for (const std::string_view name : split(list, ',')) names.emplace_back(trim(name));
  return names;
}

RunRecord merged_results(const ReportRequest& request) {
  std::vector<RunRecord> runs;
  ShardSets shard_sets;
  for (const std::filesystem::path path : request.folders) {
    // It does not list the cells of other shards, so a missing shard would go unnoticed.
    if (is_json_report(path))
      throw InputError(path.string() + " is a report; name the folder that has its journal");
    runs.emplace_back(read_judged_results(path)).info.folder =
        (is_directory(path) ? path / "" : path).parent_path();
    shard_sets.drop_repeats(runs.back());
  }
  RunRecord record = merge_runs(std::move(runs));
  if (const auto commits = commits_of(record); commits.size() > 1 && !request.allow_mixed_commits) {
    throw InputError(fmt::format(
        "these runs are of different commits ({}); to merge them anyway, add --allow-mixed-commits",
        join(commits)));
  }
  if (!request.allow_mixed_commits) check_shards_agree(record.sources);
  add_findings(record);
  return record;
}

std::string report_text(const RunRecord& record, const ReportRequest& request) {
  if (request.format == "json") return json_report(record);
  if (request.format == "junit") return std::move(junit_reports(record).front());
  const Grid grid(record);
  const auto write = request.format == "html"  ? html_report
                     : request.format == "csv" ? csv_report
                                               : markdown_report;
  return write(record, grid, choose_layouts(grid, {axis_names(request.rows), axis_names(request.columns)}));
}

}  // namespace

void print_report(const ReportRequest& request) {
  const bool has_tables = request.format != "json" && request.format != "junit";
  if (!has_tables && (!request.rows.empty() || !request.columns.empty()))
    throw InputError("--rows and --columns shape tables, which only markdown, html and csv have");
  const std::string text = report_text(merged_results(request), request);
  std::fwrite(text.data(), 1, text.size(), stdout);
}

}  // namespace gauntlet
