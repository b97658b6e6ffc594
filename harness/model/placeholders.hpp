#pragma once

// `${{ matrix.axis }}`, `${{ cell.dir }}` and `${{ setup.dir }}` in `env` values and in `run` lists.

#include <string>
#include <string_view>
#include <vector>

#include "model/cell.hpp"

namespace gauntlet::inline model {

// What stands between each pair of braces, such as "matrix.python". Throws InputError for an unclosed one.
std::vector<std::string_view> placeholder_names(std::string_view text);

struct CellFolders {
  std::string cell{};
  std::string setup{};
};

// Replaces in one pass, so a value is never read as a placeholder. An axis that the cell lacks is "".
std::string fill_placeholders(std::string_view text, const Axes& axes, const CellFolders& folders);

}  // namespace gauntlet::inline model
