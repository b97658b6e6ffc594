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

}  // namespace
}  // namespace gauntlet::test
