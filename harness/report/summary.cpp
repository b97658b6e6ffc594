#include "report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "model/ordered_groups.hpp"
#include "model/text.hpp"
#include "report/cell_text.hpp"

namespace gauntlet {
namespace {

constexpr std::size_t most_listed = 20;

std::string failures_text(const RunRecord& record, const std::string& folder) {
  std::string text;
  std::size_t count = 0;
  for (const CellResult& result : record.cells) {
    const Outcome& outcome = result.outcome;
    if (!fails_the_run(outcome.status) || ++count > most_listed) continue;
    text += fmt::format("\n{} {}\n  {}\n", status_text(outcome), result.cell.id, outcome.reason);
    if (!outcome.advice.empty()) text += fmt::format("  {}\n", outcome.advice);
    if (!outcome.log.empty()) text += fmt::format("  log: {}/{}\n", folder, outcome.log);
    text += fmt::format("  reproduce: {}\n", reproduce_command(record.info, result));
  }
  if (count > most_listed)
    text += fmt::format("\n... and {} more, which report.json lists\n", count - most_listed);
  return text;
}

std::string untested_text(const RunRecord& record) {
  OrderedGroups<std::size_t> reasons;
  for (const CellResult& result : record.cells) {
    const Outcome& outcome = result.outcome;
    if (was_tested(outcome.status) || outcome.status == Status::error) continue;
    ++reasons[fmt::format("{}: {}", name_of(outcome.status), outcome.reason)];
  }
  if (reasons.empty()) return {};
  std::string text = "\nNot tested:\n";
  for (std::size_t shown = 0; const auto& [reason, count] : reasons) {
    if (++shown > most_listed)
      return text + fmt::format("  ... and {}\n", counted(reasons.size() - most_listed, "more reason"));
    text += fmt::format("  {} {}\n", count, reason);
  }
  return text;
}

}  // namespace

std::string counts_text(const Verdict& verdict) {
  std::vector<std::string> parts;
  for (std::size_t status = 0; status < status_names.size(); ++status) {
    if (verdict.counts[status] > 0)
      parts.push_back(fmt::format("{} {}", verdict.counts[status], status_names[status]));
  }
  return join(parts);
}

std::string verdict_text(const Verdict& verdict) {
  if (verdict.exit_code == 0) return "PASSED";
  if (verdict.exit_code == 1) return "FAILED";
  return verdict.tested == 0 ? "NOTHING WAS TESTED" : "INCOMPLETE";
}

std::vector<std::string> values_that_never_ran(const RunRecord& record) {
  OrderedGroups<OrderedGroups<OrderedGroups<bool>>> suites;
  std::unordered_map<const AxisValue*, std::pair<const std::string*, bool*>> known;
  for (const CellResult& result : record.cells) {
    for (const auto& axis : result.cell.axes) {
      auto& [suite, ran] = known[axis.get()];
      if (ran == nullptr || *suite != result.cell.suite) {
        suite = &result.cell.suite;
        ran = &suites[result.cell.suite][axis->axis][display_text(axis->value)];
      }
      *ran = *ran || was_tested(result.outcome.status);
    }
  }
  std::vector<std::string> lines;
  for (const auto& [suite, axes] : suites) {
    std::vector<std::string> terms;
    for (const auto& [axis, values] : axes) {
      std::vector<std::string_view> missed;
      for (const auto& [value, ran] : values) {
        if (!ran) missed.push_back(value);
      }
      if (!missed.empty()) terms.push_back(axis + "=" + shortened(join(missed, "|"), 1000));
    }
    if (!terms.empty()) lines.push_back(suite + ": " + join(terms));
  }
  return lines;
}

std::vector<std::string> run_caveats(const RunRecord& record) {
  std::size_t wanted_gpu = 0;
  std::size_t used_gpu = 0;
  std::size_t shared = 0;
  std::size_t compiled = 0;
  for (const CellResult& result : record.cells) {
    const bool tested = was_tested(result.outcome.status);
    wanted_gpu += result.gpu_use == GpuUse::held ? 1 : 0;
    used_gpu += result.gpu_use == GpuUse::held && tested ? 1 : 0;
    shared += tested && result.outcome.shared_gpu ? 1 : 0;
    compiled += tested && result.gpu_use == GpuUse::hidden ? 1 : 0;
  }
  std::vector<std::string> caveats;
  if (!record.info.stopped_by.empty())
    caveats.push_back("The run was stopped by " + record.info.stopped_by + ".");
  if (!record.info.lost_nodes.empty())
    caveats.push_back("These nodes stopped answering: " + join(record.info.lost_nodes) + ".");
  if (record.info.inventory.declared)
    caveats.emplace_back("This was a rehearsal: the inventory was declared, not found.");
  if (wanted_gpu > 0 && used_gpu == 0) caveats.emplace_back("No GPU cell ran.");
  if (compiled > 0) caveats.push_back(counted(compiled, "cell") + " only compiled, or ran without a GPU.");
  if (shared > 0)
    caveats.push_back(counted(shared, "cell") + " ran with ranks sharing a GPU, which tests no link.");
  return caveats;
}

std::string closing_summary(const RunRecord& record, const std::string& folder) {
  const Verdict verdict = verdict_of(record);
  std::string text = failures_text(record, folder) + untested_text(record);
  if (const auto never = values_that_never_ran(record); !never.empty()) {
    text += "\nValues that never ran:\n  " + join(never, "\n  ") + "\n";
  }
  text += "\n";
  for (const std::string& caveat : run_caveats(record)) text += caveat + "\n";
  text += fmt::format("{}: {} in {} (exit {})\nReports are in {}\n", verdict_text(verdict),
                      counts_text(verdict), duration_text(record.info.seconds), verdict.exit_code, folder);
  return printable(text);
}

}  // namespace gauntlet
