#include "history/bug_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "process/files.hpp"
#include "report/terminal/listings.hpp"
#include "results/merge.hpp"
#include "results/reproduce.hpp"

namespace gauntlet::history {
namespace {

std::string section(std::string_view title, const std::map<std::string, std::string>& values) {
  std::string text = values.empty() ? "" : fmt::format("\n{}\n", title);
  for (const auto& [name, value] : values) text += fmt::format("  {}={}\n", name, value);
  return text;
}

}  // namespace

void complete_bug_report(const std::filesystem::path& folder, const results::RunInfo& info,
                         const results::CellResult& result, std::string_view matrix_copy) {
  const Outcome& outcome = result.outcome;
  std::string text =
      fmt::format("{}\n{}{}: {}\n", result.cell.id, name_of(outcome.status),
                  outcome.cause ? fmt::format(" ({})", name_of(*outcome.cause)) : "", outcome.reason);
  if (!outcome.advice.empty()) text += outcome.advice + "\n";
  text += fmt::format("\nTo reproduce it (matrix.yaml here is a copy of that file)\n  {}\n",
                      results::reproduce_command(info, result));
  text += fmt::format("\nGauntlet {}, {}{}\n", info.version, info.started,
                      info.settings.commit.empty() ? "" : ", commit " + results::commit_text(info.settings));
  text += section("Observed", outcome.observed) + section("Declared, but not observed", outcome.declared);
  text += section("Set by Gauntlet", outcome.settings) + section("Inherited", info.settings.environment);

  Inventory used;
  std::ranges::copy_if(info.inventory.nodes, std::back_inserter(used.nodes), [&](const NodeInventory& node) {
    return std::ranges::count(outcome.places, node.name, &Place::node) > 0;
  });
  std::filesystem::create_directories(folder);
  process::AppendedFile(folder / "README.txt").write(printable(text + "\n" + report::inventory_text(used)));
  process::AppendedFile(folder / "matrix.yaml").write(matrix_copy);
}

}  // namespace gauntlet::history
