#pragma once

// GoogleTest's stream sends each failure, skip and SUCCEED() of a test as a part, and does not say which.

#include <span>
#include <string>

#include "model/tests/tests.hpp"

namespace gauntlet::runners::gtest {

struct TestPart {
  std::string file{};
  int line = 0;
  std::string message{};
};

// From the fields of a TestPartResult event.
TestPart parse_part(std::string_view fields);

struct PartsResult {
  TestCase test{};
  bool is_doubtful = false;  // a skip that the printer did not confirm
};

// A failure or a skip, by what the printer wrote for each part, or else by GoogleTest's own wording of
// failures. It is a pass if all parts are successes.
PartsResult result_of(std::span<const TestPart> parts, std::string_view output);

// The piece of the output that lies between the printer's lines for this test, as far as they are there.
std::string_view own_output(std::string_view output, const std::string& id);

}  // namespace gauntlet::runners::gtest
