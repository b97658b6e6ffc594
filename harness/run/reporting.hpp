#pragma once

#include <string>
#include <vector>

namespace gauntlet {

struct ReportRequest {
  std::vector<std::string> folders{};
  std::string format{};
  std::string rows{};  // axes, with commas between them
  std::string columns{};
  bool allow_mixed_commits = false;
};

// `gauntlet report`, to standard output.
void print_report(const ReportRequest& request);

}  // namespace gauntlet
