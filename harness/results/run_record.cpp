#include "results/run_record.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"

namespace gauntlet {
namespace {

bool leaves_a_gap(const CellResult& result) {
  const Status status = result.outcome.status;
  return status == Status::cancelled || (status == Status::unavailable && !result.may_be_unavailable);
}

// The condition that selects a cell on all of its units.
std::string all_units_condition(const Cell& cell) {
  std::string condition;
  for (const auto& axis : on_any_unit(cell).axes) {
    for (const char letter : "," + axis->id_term) {
      if (std::string_view("|!<>").find(letter) != std::string_view::npos) condition += '\\';
      condition += letter;
    }
  }
  return scalar_axis("suite", cell.suite)->id_term + condition;
}

// Options that bring back what the cell was compared with.
std::string comparison_options(const RunInfo& info, const CellResult& result) {
  if (result.outcome.detail == outlier_detail)
    return " --only " + shell_quote(all_units_condition(result.cell));
  std::string options;
  for (const auto& [option, value] : info.gates) {
    if (result.outcome.detail == baseline_detail && (option == gate::baseline || option == gate::tolerance))
      options += fmt::format(" {} {}", option, shell_quote(value));
  }
  return options;
}

}  // namespace

bool is_shortfall(const RunInfo& info, const CellResult& result) {
  return result.cell.suite == shortfall_suite && info.gates.contains(gate::required_inventory) &&
         result.outcome.cause == Cause::hardware_fault && result.outcome.places.empty();
}

bool ran_on_a_unit(const CellResult& result) {
  const AxisValue* unit = find_axis(result.cell.axes, unit_axis);
  return unit != nullptr && std::ranges::any_of(result.outcome.places, [&](const Place& place) {
           return unit->value.text.starts_with(place.node);
         });
}

Cell on_any_unit(const Cell& cell) {
  Axes axes = cell.axes;
  std::erase_if(axes, [](const auto& axis) { return axis->axis == unit_axis; });
  return make_cell(cell.suite, std::move(axes));
}

bool Verdict::counts_against(const CellResult& result) const {
  const bool for_lack_of_any_test = tested == 0 && exit_code == 3;
  return fails_the_run(result.outcome.status) || leaves_a_gap(result) || for_lack_of_any_test;
}

Verdict verdict_of(const RunRecord& record) {
  Verdict verdict{.regressions = record.info.regressions.size()};
  bool failed = verdict.regressions > 0;
  bool incomplete = false;
  for (const CellResult& result : record.cells) {
    const Status status = result.outcome.status;
    ++verdict.counts[static_cast<std::size_t>(status)];
    if (was_tested(status)) ++verdict.tested;
    failed = failed || fails_the_run(status);
    incomplete = incomplete || leaves_a_gap(result);
  }
  verdict.exit_code = failed ? 1 : incomplete || verdict.tested == 0 ? 3 : 0;
  return verdict;
}

bool needs_newer_driver(const Outcome& outcome) {
  if (outcome.status == Status::unavailable) return outcome.detail == name_of(Cause::driver_too_old);
  return outcome.status == Status::failed && outcome.cause == Cause::driver_too_old;
}

bool has_failed(const Attempt& attempt) {
  return attempt.status == Status::failed || attempt.status == Status::xfailed ||
         attempt.status == Status::error;
}

std::size_t failed_attempts(const Outcome& outcome) {
  return std::ranges::count_if(outcome.attempts, has_failed);
}

std::string reproduce_start(const RunInfo& info, const CellResult& result) {
  if (is_shortfall(info, result)) {
    // No matrix has this cell, so its id can only follow as a comment.
    return fmt::format("{} {} {} # ", info.reproduce, gate::required_inventory,
                       shell_quote(info.gates.at(gate::required_inventory)));
  }
  const bool needs_hosts = result.nodes > 1 && !info.inventory.declared;
  return (needs_hosts ? fmt::format("mpirun -np {} --map-by node ", result.nodes) : "") + info.reproduce +
         comparison_options(info, result) + " --only ";
}

std::string reproduce_command(const RunInfo& info, const CellResult& result) {
  return reproduce_start(info, result) + shell_quote(result.cell.id);
}

}  // namespace gauntlet
