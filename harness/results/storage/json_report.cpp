#include "results/storage/json_report.hpp"

#include "results/reproduce.hpp"
#include "results/storage/json_parser.hpp"
#include "results/storage/json_stream.hpp"
#include "results/storage/migration.hpp"

namespace gauntlet::results {
namespace {

// The ends of logs would be most of the file, and `log` says where the whole is.
struct WithoutLogTail {
  static constexpr bool reads = false;

  void operator()(const char* name, const auto& field) {
    if (std::string_view(name) != "log_tail") json(name, field);
  }

  void always(const char* name, const auto& field) { json.always(name, field); }

  JsonStream& json;
};

void write_when(JsonStream& json, const When& when) {
  json.open('{');
  for (const auto& [axis, values] : when) json.key(axis).value(values);
  json.close('}');
}

void write_finding(JsonStream& json, const Finding& finding) {
  json.open('{').always("cause", finding.cause);
  json.always("suite", finding.suite);
  write_when(json.key("when"), finding.when);
  json.always("cells", finding.cell_ids.size());
  json.always("text", finding.text);
  json("places", finding.places);
  json("evidence", finding.evidence);
  json("advice", finding.advice);
  json("tests", finding.tests);
  json("test_count", finding.test_count);
  json("file", finding.file);
  json("line", finding.line);
  json("reproduce", finding.reproduce);
  json.key("alternatives").open('[');
  for (const When& when : finding.alternatives) write_when(json, when);
  json.close(']').always("cell_ids", finding.cell_ids);
  json.close('}');
}

void write_cell(JsonStream& json, const RunRecord& record, const CellResult& result) {
  const Outcome& outcome = result.outcome;
  json.open('{').fields(result);
  if (!record.sources.empty()) json.always("source", result.source);
  json("disputed", result.disputed);
  WithoutLogTail fields{json};
  describe(fields, const_cast<Outcome&>(outcome));
  if (!outcome.tests.empty()) json.always("test_counts", outcome.tests.counts());
  if (!outcome.attempts.empty()) {
    json.always("failure_rate",
                static_cast<double>(failed_attempts(outcome)) / static_cast<double>(outcome.attempts.size()));
  }
  json.always("reproduce", reproduce_command(record.info_of(result), result));
  json.close('}');
}

RunRecord read_record(std::string_view text) {
  JsonParser parser;
  const JsonParser::Element report = parser.parse(text);
  check_format(report);
  RunRecord record;
  parser.read_run(report["run"], record.info);
  if (report["sources"].is_array()) {
    for (const JsonParser::Element source : simdjson::dom::array(report["sources"]))
      parser.read_run(source, record.sources.emplace_back());
  }
  for (const JsonParser::Element cell : simdjson::dom::array(report["cells"])) {
    CellResult& result = record.cells.emplace_back();
    parser.read(cell, result);
    parser.read(cell, result.outcome);
    if (!record.sources.empty()) parser.read(cell["source"], result.source);
    if (!record.sources.empty() && static_cast<std::size_t>(result.source) >= record.sources.size())
      throw std::runtime_error(result.cell.id + " is from a run that is not listed");
    migrate_result(record.info_of(result), result);
  }
  return record;
}

}  // namespace

void write_json_report(const RunRecord& record, const TextSink& sink) {
  const Verdict verdict = verdict_of(record);
  JsonStream json;
  json.open('{').always("format", results_format);
  json.always("exit_code", verdict.exit_code);
  json.key("summary").open('{');
  for (std::size_t status = 0; status < status_names.size(); ++status) {
    if (verdict.counts[status] > 0) json.key(status_names[status]).value(verdict.counts[status]);
  }
  json.close('}');
  if (verdict.tests.total() > 0) json.always("test_counts", verdict.tests);
  json.break_line().always("run", record.info);
  json("sources", record.sources);
  json.break_line().key("findings").open('[');
  for (const Finding& finding : record.findings) write_finding(json.break_line(), finding);
  json.close(']').break_line().key("cells").open('[');
  for (const CellResult& result : record.cells) {
    write_cell(json.break_line(), record, result);
    sink(json.take());
  }
  sink(json.close(']').close('}').end_line().take());
}

std::string json_report(const RunRecord& record) {
  std::string text;
  write_json_report(record, [&](std::string_view piece) { text += piece; });
  return text;
}

RunRecord read_json_report(std::string_view text, const std::string& path) {
  try {
    return read_record(text);
  } catch (const std::exception& error) {
    throw InputError(path + ": " + error.what());
  }
}

}  // namespace gauntlet::results
