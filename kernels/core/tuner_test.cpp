#include "core/tuner.hpp"

#include <gmock/gmock.h>

namespace gauntlet::worker::tuner {
namespace {

using testing::ElementsAre;

std::vector<float> tuned(int algorithm, int protocol) {
  std::vector<float> costs{1, -1, 3, 4, 5, 6};
  choose(algorithm, protocol);
  strike_out_others(costs.data(), 2, 3);
  return costs;
}

TEST(Tuner, LeavesOnlyWhatWasChosen) {
  EXPECT_THAT(tuned(1, 2), ElementsAre(-1, -1, -1, -1, -1, 6));
  EXPECT_THAT(tuned(0, -1), ElementsAre(1, -1, 3, -1, -1, -1));
  EXPECT_FALSE(choice_was_ruled_out());
}

TEST(Tuner, NeverRevivesAPairThatNcclRuledOut) {
  EXPECT_THAT(tuned(0, 1), ElementsAre(1, -1, 3, 4, 5, 6));
  EXPECT_TRUE(choice_was_ruled_out());
}

}  // namespace
}  // namespace gauntlet::worker::tuner
