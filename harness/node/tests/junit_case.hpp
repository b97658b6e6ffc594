#pragma once

// What one element of a JUnit file says, in each runner's dialect.

#include <pugixml.hpp>

#include <optional>

#include "model/outcome.hpp"

namespace gauntlet::node {

TestCase read_junit_case(pugi::xml_node testcase);

// CTest writes a test that it could not start as a skip, though it counts it as failed.
bool ctest_could_not_start(pugi::xml_node testcase);

// The failure and error elements that a suite has outside its cases, if any.
std::optional<TestCase> read_suite_error(pugi::xml_node suite);

// Whether the runner made this case up to report on something else, such as an import or a suite's set-up.
bool is_made_up_by_runner(const TestCase& test);

}  // namespace gauntlet::node
