#pragma once

#include <compare>
#include <string>
#include <vector>

#include "results/run_record.hpp"

namespace gauntlet::results {

// What a result speaks for. Several values are joined by "+", and a cell without a GPU has none.
struct Hardware {
  std::string gpu{};     // the model
  std::string driver{};  // the branch, such as 580

  // "H100, driver 580".
  std::string text() const;

  bool has_gpus_of(const Hardware& other) const;
  bool has_drivers_of(const Hardware& other) const;

  auto operator<=>(const Hardware&) const = default;
};

Hardware hardware_of(const Inventory& inventory);

// For each cell: what it ran on or, if it did not run, what its run had for it.
std::vector<Hardware> hardware_of_cells(const RunRecord& record);

}  // namespace gauntlet::results
