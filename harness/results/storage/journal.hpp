#pragma once

// The journal has one JSON object a line: "run", a "cell" for each that is planned and an "other_shard" for
// each that is left to another shard, a "result" as each
// ends, and "end". A cell with no result is `cancelled`, so a journal that was cut short is still true.

#include <istream>
#include <string>
#include <string_view>

#include "results/run_record.hpp"

namespace gauntlet::results::journal {

// Each is a whole line.
std::string run_line(const RunRecord& record);
std::string cell_line(const CellResult& result);
std::string other_shard_line(const CellResult& result);
std::string result_line(const CellResult& result);
std::string end_line(const RunInfo& info);

// Ignores a last line that was cut off. Throws InputError for any other damage, and for a newer format.
RunRecord read(std::istream& lines, std::size_t bytes, const std::string& path);
RunRecord read(std::string_view text, const std::string& path);

}  // namespace gauntlet::results::journal
