#include "verdict/shared_reports.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace gauntlet::verdict {
namespace {

struct FoundReport {
  const TestList* tests;
  TestCounts counts;
  std::vector<std::size_t> finders;
};

}  // namespace

std::vector<Evidence> with_each_report_once(std::span<const Evidence> parts) {
  std::map<std::string_view, std::vector<std::size_t>> finders;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const auto& [file, tests] : parts[part].reports.by_file) finders[file].push_back(part);
  }
  std::vector<FoundReport> files;
  files.reserve(finders.size());
  for (auto& [file, by] : finders) {
    const TestList& tests = parts[by.front()].reports.by_file.at(std::string(file));
    files.push_back({&tests, tests.counts(), std::move(by)});
  }
  // Those with the least choice come first.
  std::ranges::stable_sort(files, {}, [](const FoundReport& file) {
    return std::tuple(file.finders.size(), file.counts.failures() == 0, file.counts.ran() > 0);
  });
  if (files.empty() || files.back().finders.size() == 1) return {};

  std::vector<Evidence> result(parts.begin(), parts.end());
  for (Evidence& part : result) {
    part.reports.files = 0;
    part.reports.tests = {};
  }
  const auto share = static_cast<int>((files.size() + parts.size() - 1) / parts.size());
  for (const FoundReport& file : files) {
    const auto unlikelihood = [&](std::size_t part) {
      const TestReports& reports = result[part].reports;
      const TestCounts counts = reports.tests.counts();
      const bool lacks_a_failure = parts[part].end.exit_code != 0 && counts.failures() == 0;
      // Reports in which nothing ran go together: if they can be all of one node's, they must be taken so.
      return std::tuple(lacks_a_failure != (file.counts.failures() > 0), reports.files >= share,
                        file.counts.ran() == 0 && counts.ran() > 0,
                        file.counts.ran() == 0 ? -reports.files : reports.files);
    };
    TestReports& reports = result[std::ranges::min(file.finders, {}, unlikelihood)].reports;
    ++reports.files;
    reports.tests.append(*file.tests);
  }
  return result;
}

}  // namespace gauntlet::verdict
