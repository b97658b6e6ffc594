#pragma once

// What a file may ask for, so that a mistake in one is a quick error instead of a machine out of memory.

#include <cstdint>

namespace gauntlet::limits {

inline constexpr std::uint64_t matrix_file_bytes = 1 << 20;
inline constexpr std::uint64_t inventory_file_bytes = 4 << 20;
inline constexpr std::uint64_t key_bytes = 256;

// With each alias replaced by what it stands for.
inline constexpr std::uint64_t yaml_nesting = 32;
inline constexpr std::uint64_t yaml_nodes = 1'000'000;
inline constexpr std::uint64_t yaml_text_bytes = 32 << 20;

// Of one block, with those that `include` adds.
inline constexpr std::uint64_t axes = 256;

// Of a whole file, before `exclude` drops any. Of a covered matrix, only the chosen cells count.
inline constexpr std::uint64_t cells = 10'000'000;
inline constexpr std::uint64_t cell_bytes = 4ULL << 30;

// The values that `exclude` and `include` entries are compared with, plus the cells that they match.
inline constexpr std::uint64_t matching_steps = 100'000'000;

// Of one covered block: the combinations to cover, and those that the fewest possible cells hold together.
inline constexpr std::uint64_t cover_tuples = 2'000'000;
inline constexpr std::uint64_t cover_tuples_in_cells = 50'000'000;

// The values tried and the constraints tested in the search for one cell.
inline constexpr std::uint64_t search_steps = 50'000'000;

inline constexpr std::uint64_t size_bytes = 1ULL << 40;
inline constexpr int timeout_days = 30;
inline constexpr int iterations = 1'000'000;
inline constexpr int retries = 100;
inline constexpr int workers = 1024;

inline constexpr int nodes = 100'000;
inline constexpr int gpus = 1'000'000;
inline constexpr int gpus_of_a_node = 1024;
inline constexpr int nics = 1'000'000;
inline constexpr int nics_of_a_node = 1024;

}  // namespace gauntlet::limits
