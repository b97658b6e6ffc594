#pragma once

// An attempt of a cell whose tests were spread over several tasks.

#include <optional>
#include <set>

#include "verdict/attempt.hpp"

namespace gauntlet::verdict {

struct SpreadEvidence {
  struct Task {
    Evidence evidence{};
    bool owes_proof = false;  // some result rests on it, and no task in its place has shown the GPUs in use
  };

  std::vector<Task> tasks{};           // at least one
  std::vector<Evidence> unfinished{};  // what is known of those that were lost, or still run
  std::optional<TestList> tests{};     // nothing if they were never listed
  std::size_t left_out = 0;
  std::string unmatched_glob{};  // of --test
  std::vector<TestCase> runner_errors{};
  double seconds = 0;
};

// Whether a task that ran to its end did, or did not, show that it used its GPUs and NCCL as the cell says.
bool has_proof(const Job& job, const Evidence& evidence);
bool lacks_proof(const Job& job, const Evidence& evidence);

// A retry of some tests has the attempt before it as `earlier`, whose facts it may lack.
Attempt assess_spread(const Job& job, SpreadEvidence evidence, Purpose purpose, const Attempt* earlier);

// The tests that a retry must run; none if it must run all, since more than tests went wrong.
std::set<std::string> tests_to_retry(const Job& job, std::span<const Attempt> attempts);

}  // namespace gauntlet::verdict
