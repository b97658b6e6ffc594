#include "model/tests/test_batches.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace gauntlet::inline model {
namespace {

auto names_of(const ListedTest& test) {
  return std::tie(test.class_name, test.name);
}

std::vector<TestNumber> numbers_below(std::size_t count) {
  std::vector<TestNumber> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::vector<TestNumber> sorted_by_name(std::span<const ListedTest> list) {
  std::vector<TestNumber> numbers = numbers_below(list.size());
  std::ranges::stable_sort(numbers, {}, [&](TestNumber test) { return names_of(list[test]); });
  return numbers;
}

}  // namespace

ListMatch match_lists(std::span<const ListedTest> first, std::span<const ListedTest> second) {
  ListMatch match{.to_first = numbers_below(second.size()), .to_second = numbers_below(first.size())};
  if (std::ranges::equal(first, second, {}, names_of, names_of)) return match;

  const std::vector<TestNumber> ones = sorted_by_name(first);
  const std::vector<TestNumber> others = sorted_by_name(second);
  for (std::size_t at = 0; at < std::max(ones.size(), others.size()); ++at) {
    const ListedTest* one = at < ones.size() ? &first[ones[at]] : nullptr;
    const ListedTest* other = at < others.size() ? &second[others[at]] : nullptr;
    if (one == nullptr || other == nullptr || names_of(*one) != names_of(*other)) {
      const bool is_only_first = other == nullptr || (one != nullptr && names_of(*one) < names_of(*other));
      return {.difference = "only one of them has " + (is_only_first ? one : other)->id()};
    }
    match.to_first[others[at]] = ones[at];
    match.to_second[ones[at]] = others[at];
  }
  return match;
}

TestCase error_for_other_list(const ListMatch& match) {
  return {.name = "listing the tests",
          .result = TestCase::Result::error,
          .diagnosis = Diagnosis{
              .evidence = "two processes listed different tests: " + match.difference,
              .advice = "Give tests the same ids in every process and on every node: no addresses, times or "
                        "random numbers in their parameters."}};
}

}  // namespace gauntlet::inline model
