#include "results/storage/journal.hpp"

#include <fmt/format.h>

#include <sstream>
#include <unordered_map>

#include "model/text.hpp"
#include "results/storage/json_parser.hpp"
#include "results/storage/json_stream.hpp"
#include "results/storage/migration.hpp"

namespace gauntlet::results::journal {
namespace {

class Reader {
 public:
  explicit Reader(std::size_t bytes) : most_cells_(bytes / std::size(R"({"type":"cell","id":""})")) {}

  void take(std::string_view text) {
    const JsonParser::Element line = parser_.parse(text);
    const std::string_view type = line["type"];
    if (type == "run") {
      check_format(line);
      parser_.read_run(line, record_.info);
      expected_cells_ = line["cells"].get_uint64();
      record_.cells.reserve(std::min(expected_cells_, most_cells_));
      has_run_ = true;
    } else if (type == "cell") {
      CellResult result;
      parser_.read(line, result);
      if (positions_.emplace(result.cell.id, record_.cells.size()).second)
        record_.cells.push_back(std::move(result));
    } else if (type == "other_shard") {
      parser_.read(line, record_.other_shards.emplace_back());
    } else if (type == "result") {
      const auto position = positions_.find(std::string(std::string_view(line["id"])));
      if (position == positions_.end()) throw std::runtime_error("a result for a cell that was not planned");
      parser_.read(line, record_.cells[position->second].outcome = {});
      migrate_result(record_.info, record_.cells[position->second]);
    } else if (type == "end") {
      record_.has_ended = true;
      parser_.read(line, record_.info);
    }
  }

  RunRecord finish(const std::string& path) {
    if (!has_run_ || record_.cells.size() + record_.other_shards.size() < expected_cells_) {
      throw InputError(path + ": the journal ends before its list of cells does, so no cell had run");
    }
    return std::move(record_);
  }

 private:
  JsonParser parser_;
  RunRecord record_{.has_ended = false};
  std::unordered_map<std::string, std::size_t> positions_;
  std::size_t most_cells_;  // that a file of its size can hold
  std::size_t expected_cells_ = 0;
  bool has_run_ = false;
};

JsonStream line_of_type(std::string_view type) {
  JsonStream line;
  line.open('{').always("type", type);
  return line;
}

std::string finished(JsonStream& line) {
  return line.close('}').end_line().take();
}

}  // namespace

std::string run_line(const RunRecord& record) {
  JsonStream line = line_of_type("run");
  line.always("format", results_format);
  line.always("cells", record.cells.size() + record.other_shards.size());
  return finished(line.fields(record.info));
}

std::string cell_line(const CellResult& result) {
  return finished(line_of_type("cell").fields(result));
}

std::string other_shard_line(const CellResult& result) {
  return finished(line_of_type("other_shard").fields(result));
}

std::string result_line(const CellResult& result) {
  return finished(line_of_type("result").key("id").value(result.cell.id).fields(result.outcome));
}

std::string end_line(const RunInfo& info) {
  JsonStream line = line_of_type("end");
  line.always("seconds", info.seconds);
  line.always("stopped_by", info.stopped_by);
  line.always("lost_nodes", info.lost_nodes);
  line.always("regressions", info.regressions);
  line.always("suspects", info.suspects);
  line("notes", info.notes);
  return finished(line);
}

RunRecord read(std::istream& lines, std::size_t bytes, const std::string& path) {
  Reader reader(bytes);
  std::string line;
  for (std::size_t number = 1; std::getline(lines, line) && !lines.eof(); ++number) {
    try {
      reader.take(line);
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      throw InputError(fmt::format("{}:{}: {}", path, number, error.what()));
    }
  }
  if (lines.bad()) throw InputError(path + " cannot be read to its end");
  return reader.finish(path);
}

RunRecord read(std::string_view text, const std::string& path) {
  std::istringstream lines{std::string(text)};
  return read(lines, text.size(), path);
}

}  // namespace gauntlet::results::journal
