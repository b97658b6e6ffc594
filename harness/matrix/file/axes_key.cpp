#include "matrix/file/axes_key.hpp"

#include <fmt/format.h>

#include <cctype>
#include <set>

#include "matrix/expand/axis_meanings.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

std::string read_meaning(const Field& field, bool in_kernel_suite) {
  std::string meaning = lower_case(field.text());
  std::vector<std::string_view> names = meaning_names(in_kernel_suite);
  names.push_back(no_meaning);
  if (std::ranges::count(names, meaning) > 0) return meaning;
  if (std::ranges::count(meaning_names(true), meaning) > 0) {
    field.fail(fmt::format("can't mean '{}', which is for built-in kernels, in a suite with 'run'", meaning));
  }
  const std::string hint = suggestion(meaning, names);
  field.fail(fmt::format("can't mean '{}'{}", shortened(meaning, 60),
                         hint.empty() ? "; the meanings are " + join(names) : hint));
}

std::string as_yaml_key(const std::string& path) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
  };
  return std::ranges::all_of(path, is_plain) ? path : "'" + join(split(path, '\''), "''") + "'";
}

}  // namespace

AxisMeanings read_axis_meanings(const Field& field, const ValuePaths& paths, bool in_kernel_suite) {
  AxisMeanings meanings;
  std::set<std::string> seen;
  for (const Field& member : field.members()) {
    const std::string path(member.key());
    if (!paths.contains(path)) {
      throw InputError(
          member.key_position(),
          fmt::format("'axes' names '{}', which no cell of this suite has{}", path, paths.advice(path)));
    }
    if (!seen.insert(lower_case(path)).second) {
      throw InputError(member.key_position(),
                       fmt::format("duplicate key '{}'; names in a matrix ignore case", path));
    }
    meanings[path] = read_meaning(member, in_kernel_suite);
  }
  return meanings;
}

bool is_mapped(std::string_view path, const AxisMeanings& meanings) {
  return std::ranges::any_of(meanings, [&](const auto& entry) {
    return equal_ignoring_case(entry.first, path) ||
           (entry.second == no_meaning && is_inside(path, entry.first));
  });
}

std::string axes_line(const AxisMeanings& meanings) {
  std::vector<std::string> entries;
  entries.reserve(meanings.size());
  for (const auto& [path, meaning] : meanings) entries.push_back(as_yaml_key(path) + ": " + meaning);
  return "axes: {" + join(entries) + "}";
}

std::string own_axis_advice(const std::string& path) {
  return "If the axis is your own, say so in the suite with " + axes_line({{path, std::string(no_meaning)}});
}

}  // namespace gauntlet::matrix
