#pragma once

// Each check looks at one side of the evidence and adds the problems that it shows. None reads what another
// has added, so their order does not matter.

#include <span>
#include <vector>

#include "model/evidence.hpp"
#include "model/job.hpp"

namespace gauntlet::verdict {

// One node's share of an attempt.
struct PartView {
  const Job& job;
  std::span<const Evidence> parts;
  std::size_t index = 0;

  const Evidence& evidence() const { return parts[index]; }
};

using Problems = std::vector<Problem>;
using Check = void (*)(const PartView& part, Problems& problems);

void check_node(const PartView& part, Problems& problems);
void check_probe(const PartView& part, Problems& problems);
void check_command(const PartView& part, Problems& problems);
void check_reports(const PartView& part, Problems& problems);
void check_workers(const PartView& part, Problems& problems);
void check_nccl(const PartView& part, Problems& problems);
void check_nccl_build(const PartView& part, Problems& problems);
void check_gpu_use(const PartView& part, Problems& problems);
void check_loaded_versions(const PartView& part, Problems& problems);

inline constexpr std::array<Check, 9> part_checks{check_node,    check_probe,           check_command,
                                                  check_reports, check_workers,         check_nccl,
                                                  check_gpu_use, check_loaded_versions, check_nccl_build};

// These take all the parts together. `merged` has their tests and metrics.
void check_results_patterns(const Job& job, std::span<const Evidence> parts, Problems& problems);
void check_requirements(const Job& job, std::span<const Evidence> parts, const Outcome& merged,
                        Problems& problems);

using Facts = std::map<std::string, std::string>;

// What the witness, NCCL's log and the workers have shown.
void observe_gpu_use(const PartView& part, Facts& observed, Facts& declared);
void observe_loaded_versions(const PartView& part, Facts& observed, Facts& declared);
void observe_nccl(const PartView& part, Facts& observed);
void observe_workers(const PartView& part, Facts& observed);

// To follow the words that a choice did not take; "" for a version that Gauntlet was tested with.
std::string untested_nccl_text(const Version& nccl);

// A failure whose cause a log or a test's text shows. A wrong result and a hardware fault have kinds of
// their own, since no retry excuses them.
Problem failure(ProblemKind kind, std::string text, const Diagnosis& diagnosis);

// The same, with the cause that the way of ending gives where the log shows none.
Problem failure_by_log(ProblemKind kind, std::string text, const Diagnosis& log, Cause otherwise);

void add_reported_failures(const TestReports& reports, Problems& problems);

// It was started, and was not stopped from outside.
bool ran_to_its_end(const Evidence& evidence);

// It crashed, timed out, or failed otherwise than by its tests.
bool has_broken_off(const Evidence& evidence);

// It ended well, but says that it tested nothing. Proof and metrics are then not asked of it.
bool declined_to_test(const Evidence& evidence);

bool has_no_test_that_ran(const TestReports& reports);

}  // namespace gauntlet::verdict
