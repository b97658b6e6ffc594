#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gauntlet::runners::gtest {

struct ReportedTest {
  std::string suite{};
  std::string id{};
  int line = 0;  // of its definition
  bool is_skipped = false;
};

// The tests in a file of --gtest_output=json, which is a list or a report; nothing if it can't be read.
std::optional<std::vector<ReportedTest>> read_json_report(const std::filesystem::path& path);

}  // namespace gauntlet::runners::gtest
