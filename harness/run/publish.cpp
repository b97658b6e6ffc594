#include "run/publish.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "diagnose/findings.hpp"
#include "model/text.hpp"
#include "report/csv.hpp"
#include "report/html.hpp"
#include "report/junit.hpp"
#include "report/markdown.hpp"
#include "report/summary.hpp"
#include "results/hardware.hpp"
#include "results/json_report.hpp"
#include "results/merge.hpp"
#include "run/reading.hpp"

namespace gauntlet {
namespace {

std::vector<std::string> axis_names(std::string_view list) {
  std::vector<std::string> names;
  if (list.empty()) return names;
  for (const std::string_view name : split(list, ',')) names.emplace_back(trim(name));
  return names;
}

// What sets merged runs apart, such as the driver, may explain a failure as well as any axis.
std::vector<Cell> cells_with_run_axes(const RunRecord& record) {
  std::vector<Cell> cells(record.cells.size());
  std::ranges::transform(record.cells, cells.begin(), &CellResult::cell);
  const Grid grid(record);
  for (const Dimension& dimension : grid.dimensions) {
    if (!dimension.describes_run) continue;
    Axes values(dimension.values.size());
    std::ranges::transform(dimension.values, values.begin(),
                           [&](const std::string& value) { return scalar_axis(dimension.name, value); });
    for (std::size_t index = 0; index < cells.size(); ++index) {
      if (const auto value = dimension.of_cell[index]; value != 0) cells[index].axes.push_back(values[value]);
    }
  }
  return cells;
}

// Shards of one file on the same hardware are meant as one run.
void check_shards_agree(const std::vector<RunInfo>& runs) {
  std::map<std::string, std::string> digests;
  for (const RunInfo& run : runs) {
    for (const auto& [suite, digest] : run.suite_digests) {
      const std::string set =
          fmt::format("{}|{}|{}|{}", run.matrix_file, run.labels, hardware_of(run.inventory).text(), suite);
      if (run.shard.empty() || digests.try_emplace(set, digest).first->second == digest) continue;
      throw InputError(fmt::format(
          "the suite '{}' changed between these shards; to merge them anyway, add --allow-mixed-commits",
          suite));
    }
  }
}

RunRecord merged_results(const ReportRequest& request) {
  std::vector<RunRecord> runs;
  ShardSets shard_sets;
  for (const std::filesystem::path path : request.folders) {
    // It does not list the cells of other shards, so a missing shard would go unnoticed.
    if (is_json_report(path))
      throw InputError(path.string() + " is a report; name the folder that has its journal");
    runs.emplace_back(read_results(path)).info.folder = (is_directory(path) ? path / "" : path).parent_path();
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

void add_findings(RunRecord& record) {
  record.findings.clear();
  if (verdict_of(record).count(Status::failed) == 0) return;
  const std::vector<Cell> merged = record.sources.empty() ? std::vector<Cell>() : cells_with_run_axes(record);
  std::vector<Observation> observations;
  observations.reserve(record.cells.size());
  for (std::size_t index = 0; index < record.cells.size(); ++index) {
    const CellResult& result = record.cells[index];
    observations.push_back({merged.empty() ? &result.cell : &merged[index], &result.outcome});
  }
  record.findings = find_explanations(observations);
}

void print_report(const ReportRequest& request) {
  const bool has_tables = request.format != "json" && request.format != "junit";
  if (!has_tables && (!request.rows.empty() || !request.columns.empty()))
    throw InputError("--rows and --columns shape tables, which only markdown, html and csv have");
  const std::string text = report_text(merged_results(request), request);
  std::fwrite(text.data(), 1, text.size(), stdout);
}

double parse_tolerance(std::string_view percent) {
  if (percent.empty()) return default_tolerance_percent;
  const auto number =
      parse_number<double>(percent.substr(0, percent.size() - (percent.ends_with('%') ? 1 : 0)));
  if (!number || !std::isfinite(*number) || *number < 0)
    throw InputError(fmt::format("--tolerance takes a percentage such as 10, not '{}'", percent));
  return *number;
}

int print_comparison(const std::string& old_path, const std::string& new_path, double tolerance_percent) {
  const RunRecord old_run = read_reference_results(old_path);
  const RunRecord new_run = read_results(new_path);
  const Comparison comparison = compare(old_run, new_run, tolerance_percent);
  if (verdict_of(new_run).tested == 0 && !comparison.has_regressions())
    throw InputError(fmt::format("no cell ran in {}, so there is nothing to compare", new_path));
  std::fputs(comparison_text(comparison).c_str(), stdout);
  return comparison.has_regressions() ? 1 : 0;
}

}  // namespace gauntlet
