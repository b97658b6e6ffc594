#include "history/reading.hpp"

#include <fmt/format.h>

#include "fleet/outliers.hpp"
#include "process/files.hpp"
#include "results/journal.hpp"
#include "results/json_report.hpp"

namespace gauntlet::history {

bool is_json_report(const std::filesystem::path& path) {
  std::error_code unreadable;
  return path.extension() == ".json" && !is_directory(path, unreadable);
}

results::RunRecord read_stored_results(const std::filesystem::path& path) try {
  const auto file = is_directory(path) ? path / "journal.jsonl" : path;
  const process::MappedFile content(file);
  std::string_view text = content.bytes();
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  if (text.substr(0, 4).find('\0') != std::string_view::npos)
    throw InputError(file.string() + " is UTF-16 or not text; save it as UTF-8");
  return (is_json_report(file) ? results::read_json_report : results::journal::read)(text, file);
} catch (const std::system_error& error) {
  throw InputError(fmt::format("there are no results in {}: {}", path.string(), error.what()));
}

results::RunRecord read_judged_results(const std::filesystem::path& path) {
  results::RunRecord record = read_stored_results(path);
  if (record.has_ended) return record;
  for (const auto& [members, norms] : fleet::find_peers(record.cells, record.info.inventory)) {
    for (const std::size_t at : members) norms.fail_if_outlier(record.cells[at].outcome);
  }
  if (record.info.gates.contains(results::gate::baseline))
    record.info.regressions.emplace_back("the run was killed before it met its baseline; --resume does that");
  return record;
}

results::RunRecord read_reference_results(const std::filesystem::path& path) {
  results::RunRecord record = read_judged_results(path);
  if (results::verdict_of(record).tested == 0)
    throw InputError(fmt::format("no cell ran in {}, so there is nothing to compare with", path.string()));
  return record;
}

}  // namespace gauntlet::history
