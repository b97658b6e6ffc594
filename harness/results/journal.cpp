#include "results/journal.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "model/text.hpp"
#include "results/json_parser.hpp"
#include "results/json_stream.hpp"

namespace gauntlet::results::journal {
namespace {

class Reader {
 public:
  explicit Reader(std::size_t lines) : lines_(lines) {}

  void take(std::string_view text) {
    const JsonParser::Element line = parser_.parse(text);
    const std::string_view type = line["type"];
    if (type == "run") {
      check_format(line);
      record_.info = {};
      parser_.read(line, record_.info);
      expected_cells_ = line["cells"].get_uint64();
      record_.cells.reserve(std::min(expected_cells_, lines_));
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
  std::size_t lines_;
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
  return finished(line);
}

RunRecord read(std::string_view text, const std::string& path) {
  auto lines = split(text, '\n');
  lines.pop_back();
  Reader reader(lines.size());
  for (std::size_t number = 0; number < lines.size(); ++number) {
    try {
      reader.take(lines[number]);
    } catch (const std::exception& error) {
      throw InputError(fmt::format("{}:{}: {}", path, number + 1, error.what()));
    }
  }
  return reader.finish(path);
}

}  // namespace gauntlet::results::journal
