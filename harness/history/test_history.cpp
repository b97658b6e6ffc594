#include "history/test_history.hpp"

#include <fmt/format.h>

#include <fstream>

#include "history/durations.hpp"
#include "model/text.hpp"

namespace gauntlet::history {
namespace {

std::filesystem::path test_memory_file(const std::string& matrix_file, const std::string& owner) {
  return durations_file(matrix_file).concat(".tests") / hex_digest(owner);
}

}  // namespace

TestMemory load_test_memory(const std::string& matrix_file, const Cell& cell) {
  std::ifstream lines(test_memory_file(matrix_file, cell.id));
  if (!lines) lines.open(test_memory_file(matrix_file, "suite " + cell.suite));
  TestMemory memory;
  lines >> memory.gpu_memory_mib;
  std::uint64_t hash = 0;
  bool has_failed = false;
  for (std::uint64_t microseconds = 0; lines >> hash >> microseconds >> has_failed;)
    memory.tests[hash] = {static_cast<float>(microseconds) / 1e6F, has_failed};
  return memory;
}

void store_test_memory(const std::string& matrix_file, const Cell& cell, const TestMemory& memory) {
  if (memory.tests.empty()) return;
  std::string text = fmt::format("{}\n", memory.gpu_memory_mib);
  for (const auto& [hash, test] : memory.tests)
    fmt::format_to(std::back_inserter(text), "{} {:.0f} {:d}\n", hash, test.seconds * 1e6, test.has_failed);
  const std::filesystem::path own = test_memory_file(matrix_file, cell.id);
  const std::filesystem::path of_suite = test_memory_file(matrix_file, "suite " + cell.suite);
  std::error_code read_only_cache;
  std::filesystem::create_directories(own.parent_path(), read_only_cache);
  std::ofstream(own) << text;
  std::filesystem::remove(of_suite, read_only_cache);
  std::filesystem::create_symlink(own.filename(), of_suite, read_only_cache);
}

}  // namespace gauntlet::history
