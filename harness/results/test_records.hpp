#pragma once

// Short ways to write down a run, for the tests of results and reports.

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "model/text.hpp"
#include "results/run_record.hpp"

namespace gauntlet::test {

// A cell of the suite "s" that used its GPU, from axes such as "cuda=12.8,arch=sm_90".
inline results::CellResult result_of(std::string_view terms, Status status = Status::passed) {
  Axes axes;
  for (const std::string_view term : split(terms, ',')) {
    const std::size_t equals = term.find('=');
    axes.push_back(scalar_axis(std::string(term.substr(0, equals)), std::string(term.substr(equals + 1))));
  }
  results::CellResult result{.cell = make_cell("s", axes),
                             .gpu_use = GpuUse::held,
                             .outcome = {.status = status, .observed = {{"proof", "witness"}}}};
  if (status != Status::passed) result.outcome.reason = "because " + std::string(name_of(status));
  if (status == Status::failed || status == Status::xfailed) result.outcome.cause = Cause::crash;
  return result;
}

inline results::CellResult having_seen(std::map<std::string, std::string> observed,
                                       Status status = Status::passed, std::string_view terms = "a=1") {
  results::CellResult result = result_of(terms, status);
  observed.merge(result.outcome.observed);
  result.outcome.observed = std::move(observed);
  return result;
}

// A cell with a letter for each of its tests t0, t1, ...: passed, failed, skipped, not run, or "-" if left
// out.
inline results::CellResult with_tests(std::string_view letters, std::string_view terms = "a=1") {
  const auto has = [&](char letter) { return letters.find(letter) != letters.npos; };
  results::CellResult result = result_of(terms, has('f')   ? Status::failed
                                                : has('n') ? Status::cancelled
                                                           : Status::passed);
  result.lists_tests = true;
  Outcome& outcome = result.outcome;
  for (std::size_t at = 0; at < letters.size(); ++at) {
    if (letters[at] == '-') {
      ++outcome.tests_left_out;
      continue;
    }
    TestCase test{.name = "t" + std::to_string(at),
                  .result = static_cast<TestCase::Result>(std::string_view("pfesn").find(letters[at]))};
    if (test.is_failure()) {
      test.message = "it broke";
      outcome.problems.push_back({.kind = ProblemKind::test_failed, .test = test.name});
    }
    outcome.tests.append({test});
  }
  return result;
}

inline results::CellResult with_old_driver(std::string_view terms) {
  results::CellResult result = result_of(terms, Status::unavailable);
  result.outcome.problems = {{ProblemKind::driver_too_old}};
  return result;
}

inline results::RunRecord run_of(std::vector<results::CellResult> cells, const std::string& gpu = "H100",
                                 std::string_view driver = "580.65.06") {
  const NodeInventory node{
      .name = "node", .driver = *Version::parse(driver), .gpus = {{.name = gpu, .capability = 90}}};
  return {.info = {.reproduce = "gauntlet run m.yaml", .inventory = {.nodes = {node}}},
          .cells = std::move(cells)};
}

// "s[a=1] passed" for each cell.
inline std::vector<std::string> statuses_of(const results::RunRecord& record) {
  std::vector<std::string> lines;
  lines.reserve(record.cells.size());
  for (const results::CellResult& result : record.cells)
    lines.push_back(result.cell.id + " " + std::string(name_of(result.outcome.status)));
  return lines;
}

}  // namespace gauntlet::test
