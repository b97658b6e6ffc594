#include "node/discover/activation_shell.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "process/files.hpp"
#include "process/run_process.hpp"

namespace gauntlet::node {
namespace {

constexpr double activation_timeout_seconds = 5 * 60;

// `module` is a shell function, which a job that was not started from a login shell does not have.
constexpr const char* wrapper = R"(
if ! type module >/dev/null 2>&1; then
  for gauntlet_init in "$MODULESHOME/init/bash" /etc/profile.d/{modules,lmod,z00_lmod}.sh; do
    if [ -r "$gauntlet_init" ]; then . "$gauntlet_init"; break; fi
  done
fi
gauntlet_snippet=$1 gauntlet_result=$2
set --
set -eo pipefail
eval "$gauntlet_snippet"
/usr/bin/env -0 >"$gauntlet_result"
)";

bool belongs_to_launcher(std::string_view name) {
  if (name.starts_with("OMPI_ALLOW_RUN_AS_ROOT")) return false;
  return name.starts_with("OMPI_") || name.starts_with("PMIX_") || name.starts_with("PMI_") ||
         name.starts_with("PRTE_") || name.starts_with("ORTE_") || name.starts_with("SLURM");
}

}  // namespace

process::Environment environment_for_children() {
  const process::Environment own = process::Environment::current();
  process::Environment environment;
  for (const auto& [name, value] : own.variables()) {
    if (!belongs_to_launcher(name)) environment.set(name, value);
  }
  return environment;
}

Activated activate(const Activation& activation, const process::Environment& base,
                   const process::StopFlag* stop) {
  if (activation.script.empty()) return {base};
  process::Environment environment = base;
  std::vector<std::string> assignments;
  for (const auto& [name, value] : activation.variables) {
    environment.set(name, value);
    assignments.push_back(fmt::format(" {}={}", name, value));
  }
  const process::TemporaryFolder scratch;
  const std::string result = scratch.path() / "environment";
  const auto [ending, output] =
      process::capture_process({"bash", "-c", wrapper, "activate", activation.script, result}, environment,
                               {activation_timeout_seconds, stop});
  const std::string block = process::read_if_present(result);
  if (ending.succeeded() && !block.empty()) return {process::Environment::from_block(block)};
  return {base, printable(fmt::format("activate {}{}{}: {}", ending.text(),
                                      assignments.empty() ? "" : " with", join(assignments, ""),
                                      shortened(join(split(trim(output), '\n'), " "), 400)))};
}

}  // namespace gauntlet::node
