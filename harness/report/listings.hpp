#pragma once

// What `expand`, `plan` and `doctor` print.

#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include "model/cell.hpp"
#include "model/inventory.hpp"

namespace gauntlet {

// For `plan`: what would become of a cell.
struct Prospect {
  std::string_view status;
  std::string_view reason;
};

// Each writes as it goes, so that a million cells need no second copy. `prospects` is empty, or has one
// entry for each cell.
void write_cells_as_table(std::FILE* output, std::span<const Cell> cells,
                          std::span<const Prospect> prospects);
void write_cells_as_json(std::FILE* output, std::span<const Cell> cells, std::span<const Prospect> prospects);

// {"include": [...]}, on one line, for a workflow's `fromJSON`.
void write_cells_for_github(std::FILE* output, std::span<const Cell> cells);

std::string inventory_text(const Inventory& inventory);
std::string inventory_json(const Inventory& inventory);

}  // namespace gauntlet
