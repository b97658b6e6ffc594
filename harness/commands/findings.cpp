#include "commands/findings.hpp"

#include <algorithm>

#include "report/tables/grid.hpp"
#include "results/reproduce.hpp"

namespace gauntlet::commands {
namespace {

// What sets merged runs apart, such as the driver, may explain a failure as well as any axis. Observed
// versions are left to diagnose/, which knows that a cell may lack one by accident.
std::vector<Cell> cells_with_run_axes(const results::RunRecord& record) {
  std::vector<Cell> cells(record.cells.size());
  std::ranges::transform(record.cells, cells.begin(), &results::CellResult::cell);
  const report::Grid grid(record);
  for (const report::Dimension& dimension : grid.dimensions) {
    if (!dimension.describes_run || dimension.is_version) continue;
    Axes values(dimension.values.size());
    std::ranges::transform(dimension.values, values.begin(),
                           [&](const std::string& value) { return scalar_axis(dimension.name, value); });
    for (std::size_t index = 0; index < cells.size(); ++index) {
      if (const auto value = dimension.of_cell[index]; value != 0) cells[index].axes.push_back(values[value]);
    }
  }
  return cells;
}

}  // namespace

void add_findings(results::RunRecord& record, diagnose::ObservedVersions versions) {
  record.findings.clear();
  if (results::verdict_of(record).count(Status::failed) == 0) return;
  const std::vector<Cell> merged = record.sources.empty() ? std::vector<Cell>() : cells_with_run_axes(record);
  std::vector<diagnose::Observation> observations;
  observations.reserve(record.cells.size());
  for (std::size_t index = 0; index < record.cells.size(); ++index) {
    const results::CellResult& result = record.cells[index];
    observations.push_back({merged.empty() ? &result.cell : &merged[index], &result.outcome});
  }
  record.findings = diagnose::find_explanations(observations, versions);
  for (Finding& finding : record.findings) {
    if (finding.tests.empty()) continue;
    const auto example = std::ranges::find_if(record.cells, [&](const results::CellResult& result) {
      return result.outcome.status == Status::failed && result.cell.id == finding.example_cell;
    });
    finding.reproduce = results::reproduce_command(record.info_of(*example), *example, finding.example_tests);
  }
}

}  // namespace gauntlet::commands
