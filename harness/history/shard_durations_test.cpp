#include "history/shard_durations.hpp"

#include <gmock/gmock.h>

namespace gauntlet::test {
namespace {

TEST(ShardDurations, FindWhatDiscoveryMadeOfACellInWhicheverOrderRunsCome) {
  const auto cell = [](const char* axis, const char* value, const char* unit = nullptr) {
    Axes axes{scalar_axis(axis, value)};
    if (unit != nullptr) axes.push_back(scalar_axis(unit_axis, unit));
    return make_cell("suite", axes);
  };
  const auto took = [](Cell one, double seconds, Status status = Status::passed) {
    return results::CellResult{.cell = std::move(one), .outcome = {.status = status, .seconds = seconds}};
  };
  const std::vector first{took(cell("n", "1"), 1), took(cell("n", "2", "a"), 2),
                          took(cell("cuda", "12.8"), 4)};
  const std::vector second{took(cell("n", "1"), 8), took(cell("n", "2", "b"), 16),
                           took(cell("cuda", "13.0"), 32), took(cell("n", "3"), 0, Status::cancelled)};
  history::ShardDurations durations;
  durations.add(first);
  const std::string of_first = durations.digest();
  durations.add(second);
  history::ShardDurations reversed;
  reversed.add(second);
  reversed.add(first);
  EXPECT_EQ(durations.digest(), reversed.digest());
  EXPECT_NE(durations.digest(), of_first);

  const std::vector cells{cell("n", "1"), cell("n", "2"), cell("cuda", "installed"), cell("n", "3")};
  EXPECT_THAT(durations.milliseconds_of(std::array{cells.data(), &cells[1], &cells[2], &cells[3]}),
              testing::ElementsAre(8000, 18000, 36000, std::nullopt));
}

}  // namespace
}  // namespace gauntlet::test
