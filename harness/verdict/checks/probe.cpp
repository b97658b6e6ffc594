// Whether a suite's `probe` confirms what the cell names.

#include <fmt/format.h>

#include "verdict/checks/axis_values.hpp"
#include "verdict/checks/checks.hpp"

namespace gauntlet::verdict {

void check_probe(const PartView& part, Problems& problems) {
  const Job& job = part.job;
  const std::optional<ProbeEvidence>& probe = part.evidence().probe;
  const auto add = [&](std::string text) {
    problems.push_back({ProblemKind::other_software, std::move(text)});
  };
  if (!probe) {
    if (job.suite->probe && ran_to_its_end(part.evidence())) add("the probe did not run");
    return;
  }
  if (!probe->failure.empty()) return add("the probe " + probe->failure);

  bool confirms_an_axis = false;
  for (const auto& [name, found] : probe->facts) {
    const Value* value = value_named_like(job, name);
    if (value == nullptr) continue;
    confirms_an_axis = true;
    if (!is_what_axis_names(job, name, *value, found))
      add(fmt::format("the probe found {}={} where the cell names {}", name, found, display_text(*value)));
  }
  if (!job.needs->cuda.empty() && !probe->facts.contains("cuda") &&
      (job.suite->bundled_toolkit || !confirms_an_axis)) {
    add(fmt::format("the probe printed no cuda=VERSION, so CUDA {} is not confirmed",
                    job.needs->cuda.text()));
  } else if (probe->facts.empty()) {
    add("the probe printed no NAME=VALUE line");
  }
}

}  // namespace gauntlet::verdict
