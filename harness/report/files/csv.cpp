#include "report/files/csv.hpp"

#include "model/text.hpp"
#include "report/run_text.hpp"
#include "report/tables/table.hpp"
#include "report/tables/test_table.hpp"

namespace gauntlet::report {
namespace {

std::string csv_field(std::string_view text) {
  constexpr std::size_t longest_field = 30'000;  // a spreadsheet's limit is 32,767
  const std::string line = one_line(text, longest_field);
  const bool is_formula = trim(line).find_first_of("=+-@") == 0;
  return (is_formula ? "\"'" : "\"") + join(split(line, '"'), "\"\"") + '"';
}

std::string csv_line(std::vector<std::string> fields) {
  for (std::string& field : fields) field = csv_field(field);
  return join(fields, ",") + '\n';
}

void add_csv_table(auto table, std::string& text) {
  text += csv_line(table.heading());
  for (std::size_t row = 0; row < table.row_count(); ++row) text += csv_line(table.row(row));
  text += '\n';
  const std::vector<std::string> footnotes = table.footnotes();
  for (const std::string& footnote : footnotes) text += csv_line({footnote});
  if (!footnotes.empty()) text += '\n';
}

}  // namespace

std::string csv_report(const results::RunRecord& record, const Grid& grid,
                       const std::vector<Layout>& layouts) {
  std::string text;
  for (const Layout& layout : layouts) {
    if (layouts.size() > 1) text += csv_line({"suite " + layout.suite});
    if (layout.has_tests_as_rows) {
      add_csv_table(TestTable(record, layout), text);
    } else {
      add_csv_table(Table(grid, layout), text);
    }
  }
  const results::Verdict verdict = results::verdict_of(record);
  text += csv_line({verdict_text(verdict) + ": " + counts_text(verdict)}) + csv_line({run_text(record)});
  for (const std::string& caveat : run_caveats(record)) text += csv_line({caveat});
  for (const std::string& sentence : record.info.regressions) text += csv_line({"regression: " + sentence});
  return terminal_text(text);
}

}  // namespace gauntlet::report
