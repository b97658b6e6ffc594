#include "node/collect/left_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "model/text.hpp"
#include "node/collect/nccl_logs.hpp"
#include "node/tests/benchmark_file.hpp"
#include "node/tests/junit_file.hpp"

namespace gauntlet::node {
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
  const process::MappedFile content(file);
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

void take_entry(const fs::path& path, const Task& task, LeftFiles& left) {
  std::error_code broken_link;
  const bool is_link = fs::is_symlink(path);
  if (fs::is_directory(path, broken_link)) {
    if (!is_link && access(path.c_str(), R_OK | X_OK) != 0)
      process::throw_errno("cannot read " + path.string());
  } else if (path.filename().string().starts_with(NcclLogs::prefix)) {
    fs::remove(path);
  } else if (fs::is_regular_file(path, broken_link)) {
    if (task.outcome.artifacts.size() < most_artifacts_listed && !is_link)
      task.outcome.artifacts.push_back(task.assignment.folder / path.lexically_relative(task.folder));
    read_results_file(path, task.outcome, left);
  } else if (broken_link && lower_case(path.extension().string()) == ".xml") {
    throw std::runtime_error(path.filename().string() + " is a link to nothing");
  }
}

}  // namespace

LeftFiles take_left_files(const Task& task, const fs::path& folder) {
  LeftFiles left;
  if (!fs::is_directory(folder)) return left;
  const fs::recursive_directory_iterator entries(folder, fs::directory_options::skip_permission_denied);
  for (const fs::path& path : std::set<fs::path>(begin(entries), end(entries))) {
    try {
      take_entry(path, task, left);
    } catch (const std::exception& error) {
      left.problem = printable(error.what());
    }
  }
  return left;
}

}  // namespace gauntlet::node
