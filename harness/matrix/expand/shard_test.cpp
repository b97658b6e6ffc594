#include "matrix/expand/shard.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

#include <map>
#include <set>

#include "matrix/test_helpers.hpp"

namespace gauntlet::test {
namespace {

std::set<std::string_view> ids_in(const std::vector<std::string_view>& all, matrix::Shard shard) {
  const std::vector<bool> chosen = matrix::in_shard(all, shard);
  std::set<std::string_view> found;
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (chosen.at(at)) found.insert(all[at]);
  }
  return found;
}

TEST(Shard, ReadsAnIndexAndACount) {
  EXPECT_EQ(matrix::parse_shard("2/4").index, 2);
  EXPECT_EQ(matrix::parse_shard("2/4").count, 4);
  for (const char* text : {"", "2", "0/4", "5/4", "1/0", "-1/4", "1/2/3", "a/b", "1/", "1/99999999999"})
    EXPECT_THAT(error_of([&] { matrix::parse_shard(text); }), testing::HasSubstr("is not a shard")) << text;
}

TEST(Shard, PartitionsEachSuiteEvenlyWhateverTheOrder) {
  EXPECT_TRUE(rc::check([] {
    std::map<std::string, int> sizes;
    std::vector<std::string> texts;
    for (const std::string suite : {"a", "ab", "b"}) {
      sizes[suite] = *rc::gen::inRange(0, 30);
      for (int cell = 0; cell < sizes[suite]; ++cell) texts.push_back(fmt::format("{}[x={}]", suite, cell));
    }
    const std::vector<std::string_view> all(texts.begin(), texts.end());
    const std::vector<std::string_view> reversed(all.rbegin(), all.rend());
    const int count = *rc::gen::inRange(1, 12);
    const auto is_share = [&](auto part, auto whole) { return std::abs(part * count - whole) < count; };
    std::multiset<std::string_view> dealt;
    for (int index = 1; index <= count; ++index) {
      const auto own = ids_in(all, {index, count});
      RC_ASSERT(own == ids_in(reversed, {index, count}));
      RC_ASSERT(is_share(std::ssize(own), std::ssize(all)));
      for (const auto& suite : sizes) {
        const auto is_its = [&](std::string_view id) { return id.starts_with(suite.first + "["); };
        RC_ASSERT(is_share(std::ranges::count_if(own, is_its), suite.second));
      }
      dealt.insert(own.begin(), own.end());
    }
    RC_ASSERT(dealt == std::multiset<std::string_view>(all.begin(), all.end()));
  }));
}

TEST(Shard, PartitionsByTimeWhateverTheOrder) {
  EXPECT_TRUE(rc::check([] {
    std::vector<std::string> texts;
    std::vector<std::optional<std::uint64_t>> times;
    const bool knows_all = *rc::gen::arbitrary<bool>();
    for (int cell = *rc::gen::inRange(0, 60); cell > 0; --cell) {
      texts.push_back(fmt::format("{}[x={}]", *rc::gen::element('a', 'b', 'c'), cell));
      times.emplace_back(*rc::gen::element(1, 1, 7, 30, 500));
      if (!knows_all && *rc::gen::arbitrary<bool>()) times.back().reset();
    }
    const std::vector<std::string_view> all(texts.begin(), texts.end());
    const int count = *rc::gen::inRange(1, 12);
    std::vector<int> shards_of_cell(all.size());
    std::vector<std::uint64_t> loads(count);
    for (int index = 1; index <= count; ++index) {
      const std::vector<bool> chosen = matrix::in_shard(all, {index, count}, times);
      RC_ASSERT(std::vector(chosen.rbegin(), chosen.rend()) ==
                matrix::in_shard({all.rbegin(), all.rend()}, {index, count},
                                 std::vector(times.rbegin(), times.rend())));
      for (std::size_t at = 0; at < all.size(); ++at) {
        if (!chosen[at]) continue;
        ++shards_of_cell[at];
        loads[index - 1] += times[at].value_or(0);
      }
    }
    RC_ASSERT(shards_of_cell == std::vector(all.size(), 1));
    if (knows_all && !all.empty())
      RC_ASSERT(std::ranges::max(loads) - std::ranges::min(loads) <= *std::ranges::max(times));
  }));
}

TEST(Shard, CountsANewCellAsTheMeanOfItsSuite) {
  const std::vector<std::optional<std::uint64_t>> times{100, std::nullopt, 60, 30, 5};
  EXPECT_THAT(matrix::in_shard({"a[x=1]", "a[x=2]", "b[x=1]", "b[x=2]", "b[x=3]"}, {1, 3}, times),
              testing::AnyOf(testing::ElementsAre(true, false, false, false, false),
                             testing::ElementsAre(false, true, false, false, false)));
}

}  // namespace
}  // namespace gauntlet::test
