#pragma once

// For suites that have `tests`.

#include "model/text.hpp"
#include "support/project.hpp"

namespace gauntlet::test {

// Debian's interpreter, for which its pytest is installed.
inline const std::string pytest_suite =
    "tests: pytest\nrun: PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 /usr/bin/python3 -m pytest -q\n";

// Each test adds "NAME PROCESS NODE" to the file `ran` as it begins.
inline const std::string noting_conftest = R"(
import os, pytest
@pytest.fixture(autouse=True)
def note(request):
    with open("ran", "a") as file:
        file.write(f"{request.node.name} {os.getpid()} {os.environ['GAUNTLET_NODE']}\n")
)";

// How often each word comes in that column of such a file.
inline std::map<std::string, int> tally(const std::string& lines, std::size_t column) {
  std::map<std::string, int> counts;
  for (const std::string_view line : split(lines, '\n')) {
    if (!line.empty()) ++counts[std::string(split(line, ' ').at(column))];
  }
  return counts;
}

// "result" or "result cause" by name, of the tests that did not pass.
inline std::map<std::string, std::string> not_passed(const Json& cell) {
  std::map<std::string, std::string> results;
  for (const Json& test : cell.value("tests", Json::array())) {
    if (test["result"] == "passed") continue;
    results[test["name"]] = test["result"].get<std::string>() +
                            (test.contains("cause") ? " " + test["cause"].get<std::string>() : "");
  }
  return results;
}

}  // namespace gauntlet::test
