#include "report/files/all_reports.hpp"

#include <fmt/format.h>

#include "report/files/html.hpp"
#include "report/files/junit.hpp"
#include "report/files/markdown.hpp"
#include "results/storage/json_report.hpp"

namespace gauntlet::report {

void write_all_reports(const results::RunRecord& record, const FileSink& file) {
  const auto write_whole = [&](const std::string& name, std::string_view content) {
    file(name, [&](const TextSink& sink) { sink(content); });
  };
  file("report.json", [&](const TextSink& sink) { results::write_json_report(record, sink); });
  int number = 0;
  write_junit_files(record, junit_file_limit_bytes, [&](std::string_view document) {
    write_whole(++number == 1 ? "junit.xml" : fmt::format("junit-{}.xml", number), document);
  });
  const Grid grid(record);
  const std::vector<Layout> layouts = choose_layouts(grid);
  write_whole("summary.md", markdown_report(record, grid, layouts));
  write_whole("report.html", html_report(record, grid, layouts));
}

}  // namespace gauntlet::report
