#pragma once

#include <string>

#include "model/text.hpp"
#include "results/run_record.hpp"

namespace gauntlet::results {

// report.json, with one cell on each line.
void write_json_report(const RunRecord& record, const TextSink& sink);
std::string json_report(const RunRecord& record);

// All but the findings and the ends of logs. Throws InputError for damage, and for a newer format.
RunRecord read_json_report(std::string_view text, const std::string& path);

}  // namespace gauntlet::results
