#include "verdict/shared_reports.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace gauntlet::verdict {

std::vector<Evidence> with_each_report_once(std::span<const Evidence> parts) {
  std::map<std::string_view, std::vector<std::size_t>> finders;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const auto& [file, tests] : parts[part].reports.by_file) finders[file].push_back(part);
  }
  std::vector<std::pair<std::string_view, std::vector<std::size_t>>> files(finders.begin(), finders.end());
  const auto times_found = [](const auto& file) { return file.second.size(); };
  std::ranges::stable_sort(files, {}, times_found);  // those with the least choice first
  if (files.empty() || times_found(files.back()) == 1) return {};

  std::vector<Evidence> result(parts.begin(), parts.end());
  for (Evidence& part : result) {
    part.reports.files = 0;
    part.reports.tests = {};
  }
  for (const auto& [file, choices] : files) {
    const TestList& tests = parts[choices.front()].reports.by_file.at(std::string(file));
    const auto unlikelihood = [&](std::size_t part) {
      const TestReports& reports = result[part].reports;
      const bool lacks_a_failure = parts[part].end.exit_code != 0 && reports.tests.counts().failures() == 0;
      return std::tuple(lacks_a_failure != (tests.counts().failures() > 0), reports.files);
    };
    TestReports& reports = result[std::ranges::min(choices, {}, unlikelihood)].reports;
    ++reports.files;
    reports.tests.append(tests);
  }
  return result;
}

}  // namespace gauntlet::verdict
