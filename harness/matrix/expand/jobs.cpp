#include "matrix/expand/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <unordered_map>

#include "matrix/checks/placeholder_checks.hpp"
#include "matrix/checks/variable_checks.hpp"
#include "matrix/expand/axis_meanings.hpp"
#include "matrix/file/value_paths.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

bool mentions(std::string_view script, std::string_view variable) {
  for (auto at = script.find(variable); at != std::string_view::npos; at = script.find(variable, at + 1)) {
    const std::size_t end = at + variable.size();
    if (end == script.size() ||
        (std::isalnum(static_cast<unsigned char>(script[end])) == 0 && script[end] != '_'))
      return true;
  }
  return false;
}

// By any value of the axis, because its objects need not all have the same keys.
bool is_used(std::string_view axis, const SuiteDefinition& definition) {
  Axes values = definition.matrix.possible_values();
  std::erase_if(values, [&](const auto& value) { return !equal_ignoring_case(value->axis, axis); });
  const ValuePaths paths(values);
  for (const Variable& variable : definition.suite->env) {
    if (std::ranges::any_of(placeholder_axes(variable.value),
                            [&](auto path) { return paths.contains(path); }))
      return true;
  }
  const auto is_axis = [&](const std::string& name) { return equal_ignoring_case(name, axis); };
  if (definition.suite->setup && std::ranges::any_of(definition.suite->setup->per, is_axis)) return true;
  return std::ranges::any_of(values, [&](const auto& value) {
    return std::ranges::any_of(matrix_variables(*value), [&](const Variable& variable) {
      return mentions(definition.suite->activate, variable.name);
    });
  });
}

void refuse_key(const SuiteDefinition& definition, const std::string& key, std::string_view message) {
  const auto found = definition.key_positions.find(key);
  if (found != definition.key_positions.end()) throw InputError(found->second, message);
}

void check_keys(const SuiteDefinition& definition) {
  if (definition.suite->run) {
    for (const char* key : {"sizes", "iterations", "duration"}) {
      refuse_key(definition, key,
                 fmt::format("'{}' is for built-in kernels, and does nothing in a suite with 'run'", key));
    }
    return;
  }
  for (const char* key : {"probe", "cleanup", "silence"}) {
    refuse_key(definition, key,
               fmt::format("'{}' is for suites with 'run', and does nothing for built-in kernels", key));
  }
  if (definition.suite->timeout_seconds <= definition.suite->duration_seconds) {
    refuse_key(definition, "timeout", "'timeout' must be longer than 'duration', or be left out");
  }
  if (definition.suite->bundled_toolkit) {
    refuse_key(definition, "toolkit",
               "'toolkit: bundled' is for suites with 'run'; built-in kernels need an installed toolkit");
  }
}

// Turns one suite's cells into jobs, reading each value that they share only once.
class JobMaker {
 public:
  explicit JobMaker(const SuiteDefinition& definition) : definition_(&definition), variables_(definition) {
    check_keys(definition);
  }

  Job make(Cell cell) {
    if (runs_kernels()) require_kernel(cell);
    meaningful_terms_.clear();
    for (const auto& axis : cell.axes) {
      if (cached_effect(*axis)) meaningful_terms_.append(axis->id_term).push_back(',');
    }
    auto needs = needs_.find(meaningful_terms_);
    if (needs == needs_.end()) needs = needs_.emplace(meaningful_terms_, needs_of(cell)).first;
    variables_.check_cell(cell, *needs->second);
    return {std::move(cell), definition_->suite, needs->second};
  }

 private:
  bool runs_kernels() const { return !definition_->suite->run; }

  Needs needs_of(const Cell& cell) {
    Request request{.has_iterations = definition_->suite->iterations > 0};
    for (const auto& axis : cell.axes) {
      if (const AxisEffect& effect = cached_effect(*axis)) effect(request);
    }
    if (definition_->suite->each != Each::anywhere) apply_each(request);
    return settle(std::move(request));
  }

  // The unit decides how many nodes a cell has, and how many GPUs unless it is made of whole nodes.
  void apply_each(Request& request) const {
    const Each each = definition_->suite->each;
    const int nodes = each == Each::node_pair ? 2 : 1;
    const int devices = each == Each::gpu ? 1 : each == Each::pair ? 2 : all_found;
    const bool nodes_differ = request.nodes_axis != nullptr && request.needs.nodes != nodes;
    if (nodes_differ || (devices != all_found && request.devices.value_or(devices) != devices)) {
      refuse_key(*definition_, "each",
                 "'each' disagrees with the matrix's 'devices' or 'nodes'; leave those out");
    }
    request.needs.nodes = nodes;
    const bool uses_gpus =
        devices != all_found || runs_kernels() || request.implies_gpu || request.choice_axis != nullptr;
    if (uses_gpus && !request.devices) request.devices = devices;
  }

  void require_kernel(const Cell& cell) const {
    const auto is_kernel = [](const auto& axis) { return equal_ignoring_case(axis->axis, "kernel"); };
    if (std::ranges::any_of(cell.axes, is_kernel)) return;
    for (const auto& axis : cell.axes) {
      const std::string hint = suggestion(axis->axis, {"kernel"});
      if (!hint.empty())
        throw InputError(axis->position, fmt::format("'{}' is not a known axis{}", axis->axis, hint));
    }
    throw InputError(
        definition_->position,
        fmt::format("suite '{}' has no 'run', and its cell {} has no 'kernel', so there is nothing to run",
                    cell.suite, cell.id));
  }

  // Otherwise a slip such as `algoritm` would give green cells for something that was never tested.
  void require_use(const AxisValue& axis) {
    if (!used_axes_.insert(axis.axis).second || is_used(axis.axis, *definition_)) return;
    const std::string hint = suggestion(axis.axis, axes_with_a_meaning());
    throw InputError(
        axis.position,
        fmt::format("the axis '{}' means nothing to built-in kernels{} If it is your own, use it in 'env', "
                    "or as ${} in 'activate'.",
                    axis.axis, hint.empty() ? "." : hint, variable_name(axis.axis)));
  }

  const AxisEffect& cached_effect(const AxisValue& axis) {
    const auto [entry, is_new] = effects_.try_emplace(&axis);
    if (is_new) {
      entry->second = effect_of(axis, runs_kernels());
      if (!entry->second && runs_kernels()) require_use(axis);
      variables_.check_value(axis);
    }
    return entry->second;
  }

  const SuiteDefinition* definition_;
  VariableChecks variables_;
  std::unordered_map<const AxisValue*, AxisEffect> effects_;
  std::set<std::string> used_axes_;
  std::unordered_map<std::string, Shared<Needs>> needs_;  // by the terms that decide them
  std::string meaningful_terms_;
};

}  // namespace

std::vector<Job> make_jobs(const MatrixFile& file, std::vector<Cell> cells) {
  std::unordered_map<std::string_view, JobMaker> makers;
  for (const SuiteDefinition& definition : file.suites)
    makers.try_emplace(definition.suite->name, definition);
  std::vector<Job> jobs;
  jobs.reserve(cells.size());
  for (Cell& cell : cells) {
    JobMaker& maker = makers.at(cell.suite);
    jobs.push_back(maker.make(std::move(cell)));
  }
  return jobs;
}

}  // namespace gauntlet::matrix
