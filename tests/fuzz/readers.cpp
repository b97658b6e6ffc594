// Feeds any bytes to the reader that GAUNTLET_FUZZ names. It may refuse them, but only in its own way.

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>

#include "matrix/checks/script_checks.hpp"
#include "matrix/expand/expand.hpp"
#include "matrix/expand/jobs.hpp"
#include "model/condition.hpp"
#include "protocol/messages.hpp"
#include "results/storage/journal.hpp"
#include "results/storage/json_report.hpp"

namespace gauntlet {
namespace {

void read_matrix(std::string_view bytes) {
  const matrix::MatrixFile file = matrix::parse_matrix_file("fuzz.yaml", bytes);
  matrix::check_scripts(file, {});
  matrix::make_jobs(file, matrix::expand(file));
}

void read_condition(std::string_view bytes) {
  static const Cell cell = make_cell("suite", {scalar_axis("cuda", "12.8"), scalar_axis("arch", "sm_90a"),
                                               scalar_axis("kernel", "all-reduce")});
  const Condition condition = Condition::parse(bytes);
  condition.holds(cell);
  condition.term_texts();
  condition.absent_value(cell.axes, Condition::Sense::equal);
}

// What was read must come back whole from a report.
void read_journal(std::string_view bytes) {
  const results::RunRecord record = results::journal::read(bytes, "journal.jsonl");
  try {
    if (results::read_json_report(results::json_report(record), "report.json").cells.size() !=
        record.cells.size())
      std::abort();
  } catch (const InputError&) {
    std::abort();
  }
}

void read_message(std::string_view bytes) {
  const auto message = protocol::decode(bytes);
  if (!message) return;
  const std::string line = protocol::encode(*message);
  if (!protocol::decode(line.substr(0, line.find('\n')))) std::abort();
}

const std::map<std::string, std::function<void(std::string_view)>> readers{{"matrix", read_matrix},
                                                                           {"condition", read_condition},
                                                                           {"journal", read_journal},
                                                                           {"protocol", read_message}};

}  // namespace
}  // namespace gauntlet

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto read = gauntlet::readers.at(std::getenv("GAUNTLET_FUZZ"));
  try {
    read({reinterpret_cast<const char*>(data), size});
  } catch (const gauntlet::InputError&) {
    return 0;
  }
  return 0;
}
