#pragma once

// How long a cell's tests took, and which failed, when it last ran. It is kept in the cache, and is only ever
// a hint.

#include "model/cell.hpp"
#include "model/tests/test_memory.hpp"

namespace gauntlet::history {

// A cell that has never run gets that of the cell of its suite that ran last.
TestMemory load_test_memory(const std::string& matrix_file, const Cell& cell);
void store_test_memory(const std::string& matrix_file, const Cell& cell, const TestMemory& memory);

}  // namespace gauntlet::history
