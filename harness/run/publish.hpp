#pragma once

// The commands that read finished runs. Each prints to standard output.

#include <filesystem>
#include <string>
#include <vector>

#include "results/run_record.hpp"

namespace gauntlet {

// Findings are derived from the results, and never stored in the journal.
void add_findings(RunRecord& record);

struct ReportRequest {
  std::vector<std::string> folders{};
  std::string format{};
  std::string rows{};  // axes, with commas between them
  std::string columns{};
  bool allow_mixed_commits = false;
};

void print_report(const ReportRequest& request);

// "10", "2.5" or "10%"; the default for "". Throws InputError.
double parse_tolerance(std::string_view percent);

// Gives the exit code.
int print_comparison(const std::string& old_path, const std::string& new_path, double tolerance_percent);

}  // namespace gauntlet
