#pragma once

// What a result that left tests out says about another result of the same cell: only what its own tests do.

#include "model/outcome.hpp"

namespace gauntlet::results {

// Whether `later` has a result for each test of `earlier`.
bool has_all_tests_of(const Outcome& later, const Outcome& earlier);

// Whether some test failed in the one and passed in the other.
bool differ_in_a_test(const Outcome& one, const Outcome& other);

// Whether only tests failed in `earlier`, and all of those passed in `later`.
bool mends_all_of(const Outcome& later, const Outcome& earlier);

// Whether `stopped` lacks nothing but the results of some tests, and `later` has all of those.
bool completes(const Outcome& later, const Outcome& stopped);

// Adds the tests that only `stopped` has results for.
void take_other_tests(Outcome& later, const Outcome& stopped);

}  // namespace gauntlet::results
