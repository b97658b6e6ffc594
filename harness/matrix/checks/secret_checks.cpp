#include "matrix/checks/secret_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "matrix/checks/placeholder_checks.hpp"
#include "model/masking/secrets.hpp"

namespace gauntlet::matrix {
namespace {

// Without the line's text, which an error shows otherwise, and which may hold the secret.
SourcePosition without_excerpt(const SourcePosition& position) {
  return {std::make_shared<const SourceFile>(
      SourceFile{fmt::format("{}:{}:{}", position.file->path, position.line, position.column), ""})};
}

void refuse_same_ids(const Axes& values) {
  std::unordered_map<std::string_view, const Value*> by_term;
  for (const auto& value : values) {
    if (value->id_term.find("***") == std::string::npos) continue;
    const Value& first = *by_term.emplace(value->id_term, &value->value).first->second;
    if (exact_text(first) == exact_text(value->value)) continue;
    throw InputError(
        without_excerpt(value->position),
        fmt::format("two values of '{}' differ only in a password, which ids leave out, so both would "
                    "be {}; pass the password in a variable instead",
                    value->axis, display_text(first)));
  }
}

bool may_be_secret(const Axes& values, std::string_view path) {
  constexpr std::size_t shortest_secret = 8;
  return std::ranges::any_of(values, [&](const auto& axis) {
    const Value* value = find_value(*axis, path);
    return value != nullptr && exact_text(*value).size() >= shortest_secret;
  });
}

}  // namespace

void check_secrets_in_axes(const SuiteDefinition& definition) {
  const Axes values = definition.matrix.possible_values();
  refuse_same_ids(values);
  for (const auto& [name, text] : definition.suite->env) {
    if (!is_secret_name(name)) continue;
    for (const std::string_view path : placeholder_axes(text)) {
      if (!may_be_secret(values, path)) continue;
      throw InputError(
          without_excerpt(definition.env_positions.at(name)),
          fmt::format("{} is named like a secret, but comes from the axis '{}', whose values are in "
                      "ids and reports. Set it in Gauntlet's own environment, which cells inherit.",
                      name, path));
    }
  }
}

}  // namespace gauntlet::matrix
