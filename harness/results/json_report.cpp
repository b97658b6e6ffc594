#include "results/json_report.hpp"

#include <fmt/format.h>

#include "results/record_json.hpp"

namespace gauntlet {

std::string json_report(const RunRecord& record) {
  const Verdict verdict = verdict_of(record);
  Json summary = Json::object();
  for (std::size_t status = 0; status < status_names.size(); ++status) {
    if (verdict.counts[status] > 0) summary[std::string(status_names[status])] = verdict.counts[status];
  }
  std::string text =
      fmt::format("{{\"format\":{},\"exit_code\":{},\"summary\":{},\n\"run\":{},\n\"cells\":[",
                  results_format, verdict.exit_code, json_text(summary), json_text(record.info));
  for (const CellResult& result : record.cells) {
    Json outcome = result.outcome;
    outcome.erase("log_tail");
    outcome["reproduce"] = reproduce_command(record.info, result);
    text += &result == record.cells.data() ? "\n" : ",\n";
    text += joined_objects(json_text(result), json_text(outcome));
  }
  return text + "]}\n";
}

}  // namespace gauntlet
