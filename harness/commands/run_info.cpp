#include "commands/run_info.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "commands/gates.hpp"
#include "matrix/yaml/quantities.hpp"
#include "model/text.hpp"
#include "process/run_process.hpp"

namespace gauntlet::commands {
namespace {

// Never the whole environment, which holds a CI system's secrets.
std::map<std::string, std::string> inherited_settings(const process::Environment& environment) {
  std::map<std::string, std::string> settings;
  for (const auto& [name, value] : environment.variables()) {
    if (name.starts_with("NCCL_") || name.starts_with("CUDA_")) settings[name] = value;
  }
  return settings;
}

// A CI system's word comes first: its container often has the checkout but no git, or git distrusts the
// owner.
std::string commit_under_test(const process::Environment& environment) {
  for (const char* name : {"GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT"}) {
    if (std::string commit = environment.get(name); !commit.empty()) return commit;
  }
  const auto [ending, output] = process::capture_process({"git", "rev-parse", "--verify", "--quiet", "HEAD"},
                                                         environment, {.timeout_seconds = 10});
  return ending.succeeded() ? std::string(trim(output)) : "";
}

std::map<std::string, std::string> parse_labels(const std::vector<std::string>& texts) {
  std::map<std::string, std::string> labels;
  for (const std::string& text : texts) {
    const Variable label = parse_assignment("--label", text);
    labels[label.name] = label.value;
  }
  return labels;
}

std::string reproduce_prefix(const RunOptions& options) {
  const PlanRequest& plan = options.plan;
  std::string command =
      fmt::format("{} run {}", shell_quote(options.program), shell_quote(plan.selection.file));
  if (!plan.inventory_file.empty()) command += " --inventory " + shell_quote(plan.inventory_file);
  if (plan.selection.share_gpus) command += " --share-gpus";
  if (options.repeat > 1) command += fmt::format(" --repeat {}", options.repeat);
  return command;
}

}  // namespace

Variable parse_assignment(std::string_view option, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw InputError(fmt::format("{} takes NAME=VALUE, not '{}'", option, text));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

engine::RunRules rules_of(const RunOptions& options) {
  engine::RunRules rules{options.plan.jobs, options.repeat, options.fail_fast};
  if (options.max_time.empty()) return rules;
  const double seconds = matrix::parse_seconds(options.max_time).value_or(0);
  if (seconds <= 0)
    throw InputError(fmt::format("--max-time takes a time such as 90s or 1h30m, not '{}'", options.max_time));
  rules.deadline = process::after_seconds(seconds);
  return rules;
}

results::CellResult first_result(const schedule::PlannedJob& planned) {
  const auto& [job, demand, obstacle] = planned;
  results::CellResult result{job->cell, demand ? demand->nodes : std::max(1, job->needs->nodes),
                             job->needs->gpu_use, job->needs->kernel.has_value(), !job->pins.empty()};
  if (obstacle)
    result.outcome = {.status = obstacle->status, .detail = obstacle->detail, .reason = obstacle->reason};
  return result;
}

void allow_unavailable(const Selector& selector, std::vector<std::string> texts,
                       std::span<results::CellResult> cells) {
  const bool always = std::erase(texts, "") > 0;
  const std::vector<Condition> parsed = selector.conditions(texts);
  for (results::CellResult& result : cells) {
    const auto holds = [&](const Condition& condition) { return condition.holds(result.cell); };
    result.may_be_unavailable = always || std::ranges::any_of(parsed, holds);
  }
}

results::RunRecord first_record(const Plan& plan, const RunOptions& options) {
  const process::Environment environment = process::Environment::current();
  results::RunRecord record{{.version = GAUNTLET_VERSION,
                             .matrix_file = options.plan.selection.file,
                             .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                             .reproduce = reproduce_prefix(options),
                             .inventory = plan.inventory,
                             .environment = inherited_settings(environment),
                             .commit = commit_under_test(environment),
                             .labels = parse_labels(options.labels),
                             .shard = options.plan.selection.shard,
                             .gates = gates_of(options)}};
  record.cells.reserve(plan.jobs.size());
  for (const schedule::PlannedJob& planned : plan.jobs) {
    record.cells.push_back(first_result(planned));
    record.info.suite_digests.try_emplace(planned.job->suite->name, planned.job->suite->digest);
  }
  for (const Job& job : plan.other_shards)
    record.other_shards.push_back(first_result({.job = std::make_shared<const Job>(job)}));
  return record;
}

}  // namespace gauntlet::commands
