#include "matrix/script_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "matrix/placeholder_checks.hpp"
#include "model/setup_job.hpp"
#include "model/text.hpp"

namespace gauntlet {
namespace {

using VariableNames = std::set<std::string>;

// Only $NAME and ${NAME}: whoever writes ${NAME-} or the like has thought of its absence.
VariableNames variables_read(std::string_view script) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  VariableNames read;
  for (auto at = script.find('$'); at != std::string_view::npos; at = script.find('$', at + 1)) {
    const bool has_braces = script.substr(at + 1).starts_with('{');
    const std::string_view rest = script.substr(at + (has_braces ? 2 : 1));
    const std::string name(rest.substr(0, rest.find_first_not_of(letters)));
    const bool is_escaped = script.substr(0, at).ends_with('\\');
    if (!is_escaped && (!has_braces || rest.substr(name.size()).starts_with('}'))) read.insert(name);
  }
  std::erase_if(read,
                [&](const std::string& name) { return script.find(name + "=") != std::string_view::npos; });
  return read;
}

Axes values_of(const SuiteDefinition& definition) {
  Axes values = definition.matrix.possible_values();
  if (definition.suite->each != Each::anywhere) values.push_back(scalar_axis(unit_axis, ""));
  return values;
}

void add_variables_of(const Axes& values, VariableNames& variables) {
  for (const auto& value : values) {
    for (Variable& variable : matrix_variables(*value)) variables.insert(std::move(variable.name));
  }
}

void check_names_exist(const SuiteDefinition& definition, const char* key, const std::string& script,
                       const VariableNames& of_file) {
  const Suite& suite = *definition.suite;
  for (const std::string& name : variables_read(script)) {
    const bool is_set_otherwise =
        definition.env_positions.contains(name) || suite.activate.find(name + "=") != std::string::npos;
    if (!name.starts_with("MATRIX_") || of_file.contains(name) || is_set_otherwise) continue;
    const std::string hint = suggestion(name, {of_file.begin(), of_file.end()});
    throw InputError(
        definition.key_positions.at(key),
        fmt::format("'{0}' reads ${1}, which no axis gives{2} If it may be unset, write ${{{1}-}}.", key,
                    name,
                    !hint.empty()     ? hint
                    : of_file.empty() ? "."
                                      : "; there are " + shortened(join(of_file), 200) + "."));
  }
}

void check_setup_sees(const SuiteDefinition& definition) {
  const Suite& suite = *definition.suite;
  const Axes all = values_of(definition);
  const Axes seen = setup_job({{.axes = all}, definition.suite}).cell.axes;
  const VariableNames read = variables_read(suite.setup->run.script);
  const auto require = [&](const std::string& variable, std::string_view axis) {
    if (!read.contains(variable) || find_value(seen, axis) != nullptr) return;
    throw InputError(
        definition.key_positions.at("setup"),
        fmt::format("'setup' reads ${}, which depends on the axis '{}', so add that to the set-up's 'per'",
                    variable, axis));
  };
  for (const auto& value : all) {
    for (const Variable& variable : matrix_variables(*value)) require(variable.name, value->axis);
  }
  for (const auto& [name, text] : suite.env) {
    for (const std::string_view axis : placeholder_axes(text)) require(name, axis);
  }
}

}  // namespace

void check_scripts(const MatrixFile& file) {
  // Of all suites, which may share one script through an anchor.
  VariableNames of_file;
  for (const SuiteDefinition& definition : file.suites) add_variables_of(values_of(definition), of_file);
  for (const SuiteDefinition& definition : file.suites) {
    const Suite& suite = *definition.suite;
    for (const auto& [key, command] :
         {std::pair{"run", &suite.run}, {"probe", &suite.probe}, {"cleanup", &suite.cleanup}}) {
      if (*command) check_names_exist(definition, key, (*command)->script, of_file);
    }
    check_names_exist(definition, "activate", suite.activate, of_file);
    if (!suite.setup) continue;
    check_names_exist(definition, "setup", suite.setup->run.script, of_file);
    check_setup_sees(definition);
  }
}

}  // namespace gauntlet
