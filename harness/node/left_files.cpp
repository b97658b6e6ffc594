#include "node/left_files.hpp"

#include <algorithm>

#include "model/text.hpp"
#include "node/benchmark_file.hpp"
#include "node/junit_file.hpp"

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

// A long job logs a line for each collective, so only the head and tail of each process's log are kept.
void take_nccl_log(const fs::path& file, const Task& task, LeftFiles& left) {
  {
    const MappedFile content(file);
    read_nccl_log(content.bytes(), left.nccl);
    constexpr std::size_t kept_bytes = 512 << 10;
    CappedLog kept(task.folder / "nccl.log", kept_bytes);
    for (std::string_view rest = content.bytes(); !rest.empty();
         rest.remove_prefix(std::min(rest.size(), kept_bytes))) {
      kept.write(rest.substr(0, kept_bytes));
    }
    kept.finish();
  }
  fs::remove(file);
}

}  // namespace

LeftFiles take_left_files(const Task& task, const fs::path& folder) {
  LeftFiles left;
  if (!fs::is_directory(folder)) return left;
  std::vector<fs::path> files;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (std::error_code broken_link; entry.is_regular_file(broken_link)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  for (const fs::path& file : files) {
    try {
      if (file.filename().string().starts_with("gauntlet-nccl.")) {
        take_nccl_log(file, task, left);
        continue;
      }
      if (task.outcome.artifacts.size() < most_artifacts_listed && !fs::is_symlink(file)) {
        task.outcome.artifacts.push_back(task.assignment.folder / file.lexically_relative(task.folder));
      }
      read_results_file(file, task.outcome, left);
    } catch (const std::exception& error) {
      left.problem = printable(error.what());
    }
  }
  return left;
}

}  // namespace gauntlet
