#include "node/tests/runner_output.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "model/text.hpp"

namespace gauntlet::node {
namespace {

// The pattern is compiled only for text that has the clue. Its first group is the runner's line. If it has
// more, they are counts: the tests, then those of them that did not run, which must add up to all.
struct NothingRanRow {
  NothingRanRow(std::string_view words, const char* regex) : clue(words), pattern{regex, RE2::Latin1} {}

  std::string_view clue;
  LazyRE2 pattern;
};

// Of several that match, the first is quoted.
const std::array<NothingRanRow, 27> nothing_ran_rows{{
    // pytest
    {"ERROR: ", R"((?m)^(ERROR: (?:file or directory not found|not found|found no collectors for):? .*))"},
    {"ERROR: usage: ", R"((?m)^ERROR: usage: .*\[file_or_dir\].*\n(.*: error: .*))"},
    {"loading conftest", R"((?m)^(ImportError while loading conftest .*))"},
    {"during collection", R"((?m)^!+ (Interrupted: \d+ errors? during collection) !+$)"},
    {"ERROR ", R"((?m)^(ERROR [^:\s]+\.py(?: - .*)?)\n(?:=+ )?(?:\d+ (?:skipped|deselected|warnings?), )*)"
               R"(\d+ errors? in \d)"},
    {" in ",
     R"((?m)^(?:=+ )?((?:no tests ran|(?:no|[\d/]+) tests? collected(?: \(\d+ deselected\))?|)"
     R"((?:(?:, )?[1-9]\d* (?:skipped|deselected|xfailed|rerun|warnings?|subtests (?:skipped|xfailed)))+))"
     R"( in \d+\.\d+(?:s| seconds)(?: \([\d:]+\))?)(?: =+)?$)"},
    {"[100%]", R"((?m)^([sx]+ +\[100%\])$)"},
    // unittest
    {"Ran 0 tests", R"((?m)^(Ran 0 tests in \d.*))"},
    {"OK (",
     R"((?m)^(Ran (\d+) tests? in .*\n\nOK \((?:skipped=(\d+))?(?:, )?(?:expected failures=(\d+))?\)))"},
    // GoogleTest. After a skip in a global environment, it says that every test passed.
    {": Skipped",
     R"((?m)^\[-+\] Global test environment set-up\.\n(?:[^\[\n].*\n|\n)*?(.*: Skipped(?:\n[^\[\n].*)?)\n)"
     R"((?:[^\[\n].*\n|\n)*\[-+\] Global test environment tear-down\n(?:[^\[\n].*\n|\n)*)"
     R"(\[=+\] .*\n\[  PASSED  \] .*)"},
    // The same with --gtest_brief. A skip in a test would add a line that counts skips.
    {": Skipped", R"((?m)^(.*:\d+: Skipped(?:\n[^\[\n].*)?)\n(?:[^\[\n].*\n|\n)*)"
                  R"(\[=+\] .*\n\[  PASSED  \] .*\n(?:\n|\z))"},
    {"] 0 tests.", R"((\[  PASSED  \] 0 tests\.))"},
    {"[  SKIPPED ]", R"((?m)(\[  SKIPPED \] \S+)$)"},
    // CTest
    {"No tests were found", R"((?m)^(No tests were found!!!))"},
    {"No test configuration", R"((?m)^(No test configuration file found!))"},
    {"\t", R"((?m)^\t *(\d+ - .* \((?:Skipped|Disabled|Not Run)\)))"},
    // Catch2
    {"No tests ran", R"((?m)^(No tests ran)\.?$)"},
    {"test cases:", R"((?m)^(test cases: +\d+(?: \| +\d+ (?:skipped|failed as expected))+)\nassertions: .*)"},
    // doctest
    {"[doctest]", R"((?m)^(\[doctest\] test cases: +0 \|.*))"},
    // Google Benchmark
    {"Failed to match any", R"((Failed to match any benchmarks against regex.*))"},
    {" SKIPPED: '", R"((?m)^(\S.* SKIPPED: '.*')$)"},
    // go test
    {"[no tests to run]", R"((?m)^(ok  \t.*\[no tests to run\]))"},
    {"testing: warning", R"((?m)^(testing: warning: no tests to run))"},
    {"--- SKIP: ", R"((?m)^(--- SKIP: .*)\nPASS$(?:\ncoverage: .*)?(?:\nok  \t.*)?)"},
    {"[no test files]", R"((?m)^(\? +\t.*\[no test files\]))"},
    // cargo test and nextest
    {"test result: ok. 0", R"((?m)^(test result: ok\. 0 passed; 0 failed; \d+ ignored; 0 measured.*))"},
    {" 0 tests run", R"((?m)^ *(Summary \[.*\] 0 tests run.*))"},
}};

// Python, make, bash and CTest, when what they were told to run is not there.
const LazyRE2 could_not_start{
    R"((?m)^(\S*python[\d.]*: (?:No module named|can't open file|Error while finding module) .*)"
    R"(|g?make(?:\[\d+\])?: \*\*\* No (?:rule to make target|targets specified).*)"
    R"(|\S*: line \d+: .*: No such file or directory)"
    R"(|Failed to change working directory to .*))",
    RE2::Latin1};

// pytest after -x, --maxfail, Ctrl-C or pytest.exit, and nextest.
const LazyRE2 quit_early{
    R"((?m)^!+ .*(?:stopping after \d+ failures|Interrupted|KeyboardInterrupt|outcomes\.Exit).* !+$)"
    R"(|^ *Summary \[.*\] +\d+/\d+ tests? run)",
    RE2::Latin1};

// CTest says nothing after --stop-on-failure, but shows fewer tests than it counts.
const LazyRE2 ctest_progress{R"((?m)^ *(?:(\d+)/(\d+) )? *Test +#(\d+): )", RE2::Latin1};

// Older versions of GoogleTest leave this out of their report, and call the suite's tests skipped.
const LazyRE2 failed_outside_tests{R"((?m)^\[  FAILED  \] (\S+: SetUpTestSuite or TearDownTestSuite)$)",
                                   RE2::Latin1};

// Looked for in what the rows above leave of the output.
const LazyRE2 tests_did_run{
    R"((?m)\b[1-9]\d* (?:subtests )?(?:passed|failed|xpassed)(?:, .*)? in \d+\.\d)"  // pytest
    R"(|^(?:\S+\.py )?[sxE]*[.FX][.sxXFE]* +\[ *\d+%\]$)"                            // pytest -qq
    R"(|Ran [1-9]\d* tests? in \d|^[sx]*\.[.sx]*\n-{70}$| \.\.\. ok$)"               // unittest
    R"(|\[       OK \]|\[  (?:PASSED|FAILED)  \] [1-9])"                             // GoogleTest
    R"(|Test +#\d+: .*(?: Passed |\*\*\*(?:Failed|Exception|Timeout)))"              // CTest
    R"(|All tests passed \(|test cases: .*\| +[1-9]\d* (?:passed|failed))"           // Catch2, doctest
    R"(|\d [num]?s +[\d.]+ [num]?s +\d| ERROR OCCURRED: '|"real_time": )"            // Google Benchmark
    R"(|^ *--- (?:PASS|FAIL): |^ok  \t|\d ns/op)"                                    // go test
    R"(|test result: .*\b[1-9]\d* (?:passed|failed|measured))"                       // cargo test
    R"(|Summary \[.*\] +[1-9][\d/]* tests? run)"                                     // nextest
    R"(|\*\*\* No errors detected|Tests run: [1-9])"                                 // Boost.Test, Surefire
    R"(|^Tests: .*\b[1-9]\d* (?:passed|failed)|^ +[1-9]\d* passing \()",             // Jest, Mocha
    RE2::Latin1};

struct RunnerSaying {
  std::string_view whole;
  std::string_view line;
};

std::optional<RunnerSaying> find_saying(const NothingRanRow& row, std::string_view text, std::size_t from) {
  if (text.find(row.clue, from) == std::string_view::npos) return std::nullopt;
  std::array<re2::StringPiece, 5> groups;
  const auto group = [&](std::size_t index) {
    return std::string_view(groups[index].data(), groups[index].size());
  };
  const auto count = [&](std::size_t index) { return parse_number<unsigned>(group(index)).value_or(0); };
  while (row.pattern->Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED, groups.data(),
                            groups.size())) {
    if (count(2) <= count(3) + count(4)) return RunnerSaying{group(0), group(1)};
    from = group(0).data() + group(0).size() - text.data();
  }
  return std::nullopt;
}

std::string without_sayings(const NothingRanRow& row, std::string_view text) {
  std::string rest;
  std::size_t from = 0;
  while (const auto saying = find_saying(row, text, from)) {
    const std::size_t start = saying->whole.data() - text.data();
    rest += text.substr(from, start - from);
    from = start + saying->whole.size();
  }
  return rest.append(text.substr(from));
}

// Without colour codes, and with plain line ends.
std::string plain_output(std::string_view output) {
  const bool is_plain =
      output.find('\x1b') == std::string_view::npos && output.find('\r') == std::string_view::npos;
  return is_plain ? std::string(output) : printable(output);
}

// Enough for whatever a script prints after its tests.
std::string end_of_output(std::string_view output) {
  constexpr std::size_t most_bytes = 1 << 20;
  if (output.size() > most_bytes) output.remove_prefix(output.find('\n', output.size() - most_bytes) + 1);
  return plain_output(output.substr(output.size() - std::min(output.size(), most_bytes)));
}

bool shows_tests_that_ran(std::string_view output) {
  std::string rest = plain_output(output);
  for (const NothingRanRow& row : nothing_ran_rows) {
    if (rest.find(row.clue) != std::string::npos) rest = without_sayings(row, rest);
  }
  return RE2::PartialMatch(rest, *tests_did_run);
}

}  // namespace

std::string why_no_test_ran(std::string_view output, bool has_failed) {
  const std::string text = end_of_output(output);
  std::string line;
  for (const NothingRanRow& row : nothing_ran_rows) {
    if (const auto saying = line.empty() ? find_saying(row, text, 0) : std::nullopt) line = saying->line;
  }
  // Earlier in the output, the command has got over it.
  constexpr std::size_t last_bytes = 500;
  const std::size_t start = text.size() <= last_bytes ? 0 : text.rfind('\n', text.size() - last_bytes) + 1;
  if (line.empty() && has_failed) RE2::PartialMatch(text.substr(start), *could_not_start, &line);
  return line.empty() || shows_tests_that_ran(output) ? "" : one_line(line);
}

bool says_it_quit_early(std::string_view output) {
  const std::string text = end_of_output(output);
  std::set<std::string> shown;
  std::size_t counted = 0;
  std::size_t last_place = 0;
  std::string place;
  std::string count;
  std::string number;
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, *ctest_progress, &place, &count, &number);) {
    shown.insert(number);
    last_place = parse_number<std::size_t>(place).value_or(last_place);
    counted = parse_number<std::size_t>(count).value_or(counted);
  }
  // The output may have lost its start, so the numbers before the slash count too.
  return std::max(shown.size(), last_place) < counted || RE2::PartialMatch(text, *quit_early);
}

std::string failure_outside_tests(std::string_view output) {
  std::string line;
  RE2::PartialMatch(end_of_output(output), *failed_outside_tests, &line);
  return line;
}

}  // namespace gauntlet::node
