#pragma once

// pytest-rerunfailures writes each failed attempt but the last as a case with no result, just like a pass.

#include <pugixml.hpp>

#include <set>

namespace gauntlet::node {

struct PytestAttempts {
  std::set<pugi::xml_node> not_final{};  // these cases are no passes
  bool is_last_missing = false;          // pytest quit during a test's next attempt
};

// Finds none in another runner's suite, where equal names are different tests.
PytestAttempts find_pytest_attempts(pugi::xml_node suite);

}  // namespace gauntlet::node
