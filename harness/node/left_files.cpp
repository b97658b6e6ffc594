#include "node/left_files.hpp"

#include <algorithm>

#include "model/text.hpp"
#include "node/benchmark_file.hpp"
#include "node/junit_file.hpp"
#include "node/nccl_logs.hpp"

namespace gauntlet {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_results_file_bytes = 256 << 20;
constexpr std::size_t most_artifacts_listed = 1000;

template <typename Item>
void append_all(std::vector<Item>& to, std::vector<Item> more) {
  std::ranges::move(more, std::back_inserter(to));
}

void read_results_file(const fs::path& file, Outcome& outcome, LeftFiles& left) {
  const std::string extension = lower_case(file.extension().string());
  if (extension != ".xml" && extension != ".json") return;
  const MappedFile content(file);
  if (content.bytes().size() > largest_results_file_bytes) {
    if (content.bytes().substr(0, 1000).find("<testsuite") == std::string_view::npos) return;
    throw std::runtime_error(file.filename().string() + " is over the limit of 256 MiB for a JUnit file");
  }
  if (extension == ".json") {
    BenchmarkResults results = read_benchmarks(content.bytes());
    append_all(outcome.metrics, std::move(results.metrics));
    append_all(outcome.tests, std::move(results.failures));
  } else if (auto tests = read_junit(content.bytes(), file.filename().string())) {
    left.has_junit = true;
    append_all(outcome.tests, *std::move(tests));
  }
}

void take_file(const FoundFile& found, const Task& task, fs::file_time_type began, LeftFiles& left) {
  const fs::path& file = found.path;
  if (found.is_behind_link) {
    // A build folder may hold the results of any number of earlier runs.
    if (std::error_code gone; fs::last_write_time(file, gone) >= began)
      read_results_file(file, task.outcome, left);
  } else if (file.filename().string().starts_with(NcclLogs::prefix)) {
    fs::remove(file);
  } else {
    if (task.outcome.artifacts.size() < most_artifacts_listed && !fs::is_symlink(file))
      task.outcome.artifacts.push_back(task.assignment.folder / file.lexically_relative(task.folder));
    read_results_file(file, task.outcome, left);
  }
}

}  // namespace

LeftFiles take_left_files(const Task& task, const fs::path& folder, fs::file_time_type began) {
  LeftFiles left;
  const auto noting_problems = [&](const auto& step) {
    try {
      step();
    } catch (const std::exception& error) {
      left.problem = printable(error.what());
    }
  };
  std::vector<FoundFile> files;
  if (fs::is_directory(folder)) noting_problems([&] { files = files_below(folder); });
  for (const FoundFile& file : files) noting_problems([&] { take_file(file, task, began, left); });
  return left;
}

}  // namespace gauntlet
