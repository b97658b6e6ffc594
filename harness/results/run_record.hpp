#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "model/cell.hpp"
#include "model/finding.hpp"
#include "model/inventory.hpp"
#include "model/job.hpp"
#include "model/outcome.hpp"

namespace gauntlet::results {

// Of the journal and the JSON report. A reader refuses a higher one.
inline constexpr int results_format = 1;

// Options that can fail a cell that would pass without them, with their values.
using Gates = std::map<std::string, std::string>;

namespace gate {
inline constexpr const char* repeat = "--repeat";
inline constexpr const char* baseline = "--baseline";
inline constexpr const char* tolerance = "--tolerance";
inline constexpr const char* required_inventory = "--require-inventory";
}  // namespace gate

struct RunInfo {
  std::string version{};  // Gauntlet's
  std::string matrix_file{};
  std::string started{};  // in UTC
  double seconds = 0;
  std::string reproduce{};  // a command that needs only "--only ID"
  Inventory inventory{};
  std::map<std::string, std::string> environment{};  // inherited NCCL_* and CUDA_* variables
  std::string stopped_by{};                          // what ended the run early, if anything did
  std::vector<std::string> lost_nodes{};
  std::string commit{};  // of the code under test, where it is known
  std::map<std::string, std::string> labels{};
  std::string shard{};                                 // "2/4"
  std::map<std::string, std::string> suite_digests{};  // each changes with anything that decides a result
  Gates gates{};
  std::vector<std::string> regressions{};  // against a baseline; any of them fails the run
  std::vector<Suspect> suspects{};
  std::string folder{};  // where a run that was merged was read from
};

struct CellResult {
  Cell cell;
  int nodes = 1;
  GpuUse gpu_use = GpuUse::inherited;
  bool is_kernel = false;
  bool is_on_a_unit = false;        // of its suite's `each`
  bool may_be_unavailable = false;  // by --allow-unavailable
  bool is_deciding = false;         // added by --explain
  Outcome outcome{.reason = "the run ended before this cell had a result"};
  int source = 0;         // in a merged record, the run that it came from
  bool disputed = false;  // another run had another result for it, on the same hardware
};

// All that a run found. Every report is made from this alone.
struct RunRecord {
  RunInfo info{};
  std::vector<CellResult> cells{};
  std::vector<CellResult> other_shards{};  // so that a shard that is never merged in is missed
  std::vector<Finding> findings{};
  std::vector<RunInfo> sources{};  // the runs that were merged, if there were several
  bool has_ended = true;           // not so for the journal of a run that was killed, or is still going

  const RunInfo& info_of(const CellResult& result) const {
    return sources.empty() ? info : sources[result.source];
  }
};

struct Verdict {
  std::array<std::size_t, status_names.size()> counts{};
  std::size_t tested = 0;
  std::size_t regressions = 0;
  int exit_code = 0;

  std::size_t count(Status status) const { return counts[static_cast<std::size_t>(status)]; }

  // Whether this cell is among the reasons for an exit code other than 0.
  bool counts_against(const CellResult& result) const;
};

// Whether the cell went untested without leave, which makes the run incomplete.
bool leaves_a_gap(const CellResult& result);

Verdict verdict_of(const RunRecord& record);

// Whether the cell could not run, or failed, because the driver is too old.
bool needs_newer_driver(const Outcome& outcome);

std::size_t failed_attempts(const Outcome& outcome);
bool has_failed(const Attempt& attempt);

// The `detail` of a cell that failed by comparison, and so may pass when it runs alone.
inline constexpr const char* outlier_detail = "outlier";
inline constexpr const char* baseline_detail = "baseline";

// Of a cell that is `unavailable` only because another cell showed its GPU to be broken.
inline constexpr const char* quarantined_detail = "quarantined";

// The cells that --require-inventory adds.
inline constexpr const char* shortfall_suite = "inventory";
bool is_shortfall(const RunInfo& info, const CellResult& result);

// The cell without its `unit` axis.
Cell on_any_unit(const Cell& cell);

}  // namespace gauntlet::results
