#include "results/journal.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "model/text.hpp"
#include "results/record_json.hpp"

namespace gauntlet::journal {
namespace {

class Reader {
 public:
  void take(const Json& line) {
    const auto& type = line.at("type").get_ref<const std::string&>();
    if (type == "run") {
      if (const int format = line.at("format"); format > results_format) {
        throw std::runtime_error(
            fmt::format("the results have format {}, and this Gauntlet reads up to {}; use a newer one",
                        format, results_format));
      }
      record_.info = line.get<RunInfo>();
      expected_cells_ = line.at("cells");
      has_run_ = true;
    } else if (type == "cell") {
      CellResult result = line.get<CellResult>();
      if (positions_.emplace(result.cell.id, record_.cells.size()).second)
        record_.cells.push_back(std::move(result));
    } else if (type == "other_shard") {
      record_.other_shards.push_back(line.get<CellResult>());
    } else if (type == "result") {
      const auto position = positions_.find(line.at("id").get_ref<const std::string&>());
      if (position == positions_.end()) throw std::runtime_error("a result for a cell that was not planned");
      record_.cells[position->second].outcome = line.get<Outcome>();
    } else if (type == "end") {
      line.get_to(record_.info);
    }
  }

  RunRecord finish(const std::string& path) {
    if (!has_run_ || record_.cells.size() + record_.other_shards.size() < expected_cells_) {
      throw InputError(path + ": the journal ends before its list of cells does, so no cell had run");
    }
    return std::move(record_);
  }

 private:
  RunRecord record_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::size_t expected_cells_ = 0;
  bool has_run_ = false;
};

std::string line_of(const Json& head, const Json& body) {
  return joined_objects(json_text(head), json_text(body)) + '\n';
}

}  // namespace

std::string run_line(const RunRecord& record) {
  return line_of({{"type", "run"},
                  {"format", results_format},
                  {"cells", record.cells.size() + record.other_shards.size()}},
                 record.info);
}

std::string cell_line(const CellResult& result) {
  return joined_objects(R"({"type":"cell"})", json_text(result)) + '\n';
}

std::string other_shard_line(const CellResult& result) {
  return joined_objects(R"({"type":"other_shard"})", json_text(result)) + '\n';
}

std::string result_line(const CellResult& result) {
  return line_of({{"type", "result"}, {"id", result.cell.id}}, result.outcome);
}

std::string end_line(const RunInfo& info) {
  return json_text({{"type", "end"},
                    {"seconds", info.seconds},
                    {"stopped_by", info.stopped_by},
                    {"lost_nodes", info.lost_nodes},
                    {"regressions", info.regressions}}) +
         '\n';
}

RunRecord read(std::string_view text, const std::string& path) {
  Reader reader;
  auto lines = split(text, '\n');
  lines.pop_back();
  for (std::size_t number = 0; number < lines.size(); ++number) {
    try {
      reader.take(Json::parse(lines[number]));
    } catch (const std::exception& error) {
      throw InputError(fmt::format("{}:{}: {}", path, number + 1, error.what()));
    }
  }
  return reader.finish(path);
}

}  // namespace gauntlet::journal
