#include "report/github.hpp"

#include "report/summary.hpp"

namespace gauntlet {

std::string github_annotations(const RunRecord& record) {
  const Verdict verdict = verdict_of(record);
  return verdict.exit_code == 0 ? "" : "::error title=Gauntlet::" + counts_text(verdict) + "\n";
}

}  // namespace gauntlet
