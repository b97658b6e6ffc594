#include "run/publish.hpp"

#include "process/files.hpp"
#include "results/journal.hpp"

namespace gauntlet {

RunRecord read_results(const std::filesystem::path& path) {
  const auto file = is_directory(path) ? path / "journal.jsonl" : path;
  if (!is_regular_file(file)) throw InputError("there are no results in " + path.string());
  return journal::read(MappedFile(file).bytes(), file);
}

void add_findings(RunRecord& record) {
  record.findings.clear();
}

}  // namespace gauntlet
