#include "report/files/markdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "model/text.hpp"
#include "report/cell_text.hpp"
#include "report/run_text.hpp"
#include "report/tables/table.hpp"
#include "report/tables/test_table.hpp"

namespace gauntlet::report {
namespace {

// Each of the eight sections has a budget, so that none can crowd out another. Together they stay far enough
// below 1 MiB for terminal_text's backslashes.
constexpr std::size_t list_budget_bytes = 50'000;
constexpr std::size_t tables_budget_bytes = 300'000;
constexpr std::size_t most_cells_in_full = 50;
constexpr std::size_t most_test_rows = 1000;

// Text that Markdown shows as it is, in a table too.
std::string literal(std::string_view text) {
  const std::string line = one_line(text);
  const auto is_word = [&](std::size_t at) {
    return at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0;
  };
  std::string shown;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    const bool is_markup = std::string_view(R"(\`*|~$&)").find(letter) != std::string_view::npos ||
                           (letter == '_' && !(is_word(at - 1) && is_word(at + 1))) ||
                           (letter == '(' && at > 0 && line[at - 1] == ']') ||
                           (letter == ':' && at > 0 && line[at - 1] == ']') ||
                           (at == 0 && std::string_view("#-+>").find(letter) != std::string_view::npos);
    if (is_markup) shown += '\\';
    letter == '<' ? shown += "&lt;" : shown += letter;
  }
  return shown;
}

// Indented, since no text can end such a block as it could a fence.
std::string code_block(std::string_view text) {
  return "    " + join(split(printable(trim(text)), '\n'), "\n    ") + "\n";
}

// As many of the `count` items as fit, and a line that says how many did not.
std::string within(std::size_t budget_bytes, std::size_t count, std::string_view noun, const auto& item) {
  std::string text;
  for (std::size_t index = 0; index < count; ++index) {
    const std::string next = item(index);
    if (next.empty() || text.size() + next.size() > budget_bytes)
      return text +
             fmt::format("\n*Not shown here: {}. The HTML report has them.*\n", counted(count - index, noun));
    text += next;
  }
  return text;
}

std::string bullets(const std::vector<std::string>& lines, std::size_t budget_bytes = list_budget_bytes) {
  return within(budget_bytes, lines.size(), "line",
                [&](std::size_t at) { return "- " + literal(lines[at]) + "\n"; });
}

std::string section(std::string_view heading, const std::string& body) {
  return body.empty() ? "" : fmt::format("\n## {}\n\n{}", heading, body);
}

std::string findings_list(const std::vector<Finding>& findings) {
  return within(list_budget_bytes, findings.size(), "finding", [&](std::size_t at) {
    std::string text =
        fmt::format("- **{}**: {}\n", literal(finding_title(findings[at])), literal(findings[at].text));
    for (const std::string& line : finding_details(findings[at])) text += "  - " + literal(line) + "\n";
    return text;
  });
}

std::string table_line(std::vector<std::string> texts) {
  for (std::string& text : texts) text = literal(text);
  return "| " + join(texts, " | ") + " |\n";
}

std::string table_text(auto table, const Layout& layout) {
  const std::vector<std::string> heading = table.heading();
  std::string text = layout.suite.empty() ? "" : "### " + literal(layout.suite) + "\n\n";
  text += table_line(heading) + "|" + join(std::vector<std::string_view>(heading.size(), "---|"), "") + "\n";
  text += within(tables_budget_bytes / 2, table.row_count(), "row",
                 [&](std::size_t row) { return table_line(table.row(row)); });
  const std::string footnotes = bullets(table.footnotes(), tables_budget_bytes / 4);
  return text + (footnotes.empty() ? "" : "\n" + footnotes);
}

std::string cells_list(const results::RunRecord& record, const auto& is_listed) {
  std::vector<const results::CellResult*> listed;
  for (const results::CellResult& result : record.cells) {
    if (is_listed(result.outcome)) listed.push_back(&result);
  }
  return within(2 * list_budget_bytes, listed.size(), "cell", [&](std::size_t at) {
    if (at == most_cells_in_full) return std::string();
    constexpr std::size_t tail_bytes = 1500;
    const Outcome& outcome = listed[at]->outcome;
    const std::string_view log = outcome.log_tail;
    return fmt::format(
        "**{}** {}\n\n{}\n", results::status_text(outcome), literal(listed[at]->cell.id),
        code_block(fmt::format("{}\n{}\n{}", one_line(outcome.reason), fact_lines(record, *listed[at]),
                               log.substr(log.size() - std::min(log.size(), tail_bytes)))));
  });
}

bool is_worth_a_look(const Outcome& outcome) {
  if (!was_tested(outcome.status) || fails_the_run(outcome.status)) return false;
  return outcome.status != Status::passed || !outcome.attempts.empty() || !outcome.metrics.empty() ||
         !outcome.artifacts.empty();
}

}  // namespace

std::string markdown_report(const results::RunRecord& record, const Grid& grid,
                            const std::vector<Layout>& layouts) {
  const results::Verdict verdict = results::verdict_of(record);
  std::string text =
      fmt::format("# {}: {}\n\n{}\n", verdict_text(verdict), counts_text(verdict), literal(run_text(record)));
  if (const std::string tests = test_counts_line(verdict); !tests.empty()) text += "\n" + tests + "\n";
  if (const auto caveats = run_caveats(record); !caveats.empty()) text += "\n" + bullets(caveats);
  text += section("Suspects", bullets(suspect_lines(record)));
  text += section("Findings", findings_list(record.findings));
  text += section("Regressions against the baseline", bullets(record.info.regressions));
  text +=
      section("Results", within(tables_budget_bytes, layouts.size(), "table", [&](std::size_t at) {
                const Layout& layout = layouts[at];
                const std::size_t most_tests = std::max<std::size_t>(most_test_rows / layouts.size(), 10);
                return (at == 0 ? "" : "\n") +
                       (layout.has_tests_as_rows ? table_text(TestTable(record, layout, most_tests), layout)
                                                 : table_text(Table(grid, layout), layout));
              }));
  text += section("Values that never ran", bullets(values_that_never_ran(record)));
  text += section("Failures",
                  cells_list(record, [](const Outcome& outcome) { return fails_the_run(outcome.status); }));
  if (const std::string others = cells_list(record, is_worth_a_look); !others.empty())
    text += "\n<details><summary>Known failures, repeated cells, metrics and artifacts</summary>\n\n" +
            others + "\n</details>\n";
  return terminal_text(text);
}

}  // namespace gauntlet::report
