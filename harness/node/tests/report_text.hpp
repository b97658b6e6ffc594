#pragma once

#include "model/tests/tests.hpp"

namespace gauntlet::node {

// A long name keeps its start and gains a digest of the whole, so that different names stay different. A
// long message keeps its first lines, and a long text its first and last: runners put the cause at either
// end.
void cut_long_texts(TestCase& test);

}  // namespace gauntlet::node
