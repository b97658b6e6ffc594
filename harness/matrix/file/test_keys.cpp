#include "matrix/file/test_keys.hpp"

#include <fmt/format.h>

#include <cmath>

#include "matrix/yaml/quantities.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

TestOptions& test_options(SuiteDraft& draft) {
  return draft.suite.tests ? *draft.suite.tests : draft.suite.tests.emplace();
}

}  // namespace

void read_tests(const Field& field, SuiteDraft& draft) {
  std::string word = lower_case(field.text());
  if (word == "googletest") word = "gtest";
  const auto* found = std::ranges::find(test_runner_names, word);
  if (found == test_runner_names.end()) {
    field.fail("must name the runner that 'run' starts, one of " + join(test_runner_names) +
               suggestion(word, {test_runner_names.begin(), test_runner_names.end()}));
  }
  test_options(draft).runner = static_cast<TestRunner>(found - test_runner_names.begin());
}

void read_workers(const Field& field, SuiteDraft& draft) {
  test_options(draft).workers = field.whole_number(1, limits::workers);
}

void read_gpu_memory(const Field& field, SuiteDraft& draft) {
  constexpr double mib = 1 << 20;
  const auto bytes = parse_bytes(field.text());
  if (!bytes || *bytes < mib || *bytes > limits::size_bytes)
    field.fail("must be a size such as 800MiB or 3GiB, from 1 MiB to 1 TiB");
  draft.suite.gpu_memory_mib = static_cast<int>(std::ceil(*bytes / mib));
}

void read_alone(const Field& field, SuiteDraft& draft) {
  for (const Field& glob : field.nonempty_items()) test_options(draft).alone.push_back(glob.text());
}

void read_test_timeout(const Field& field, SuiteDraft& draft) {
  test_options(draft).timeout_seconds = read_seconds(field);
}

void check_test_keys(const Field& suite, const SuiteDraft& draft) {
  if (!draft.suite.tests) return;
  for (const Field& member : suite.members()) {
    const std::string_view key = member.key();
    if (!suite.has("tests") && (key == "workers" || key == "alone" || key == "test_timeout")) {
      throw InputError(member.key_position(), fmt::format("'{}' needs 'tests', which names the runner: {}",
                                                          key, join(test_runner_names)));
    }
    if (suite.has("tests") && key == "results") {
      throw InputError(member.key_position(),
                       "with 'tests', each test's result comes from the runner itself; leave 'results' out");
    }
  }
}

}  // namespace gauntlet::matrix
