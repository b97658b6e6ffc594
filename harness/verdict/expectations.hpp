#pragma once

// A suite's `expect` rules.

#include <span>
#include <vector>

#include "model/job.hpp"
#include "model/outcome.hpp"

namespace gauntlet::verdict {

// Those whose `when` holds for the cell.
std::vector<Expectation> expectations_of(const Job& job);

// The first rule that describes the problem and may excuse it, or null.
const Expectation* rule_for(const Problem& problem, std::span<const Expectation> rules, bool reports_tests);

// For an outcome that would otherwise be green: a problem for each rule about tests whose tests passed.
void add_passes_of_expected_tests(std::span<const Expectation> rules, Outcome& outcome);

// The same for the rules about the whole cell, unless something did fail as expected.
void add_pass_of_expected_cell(std::span<const Expectation> rules, Outcome& outcome);

// " (the rule's reason)", or "".
std::string reason_in_brackets(const Expectation* rule);

// Whether it names neither a test nor a cause that says how something failed.
bool is_vague(const Expectation& rule);

}  // namespace gauntlet::verdict
