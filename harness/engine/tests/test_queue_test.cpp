#include "engine/tests/test_queue.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace gauntlet::engine {
namespace {

using testing::ElementsAre;

class TestQueueOrder : public testing::Test {
 protected:
  void add(ListedTest test, float seconds, bool has_failed = false) {
    list_.push_back(std::move(test));
    known_.push_back({seconds, has_failed});
  }

  std::vector<std::vector<TestNumber>> batches_for(int processes) {
    TestQueue queue(list_, known_);
    std::vector<TestNumber> all(list_.size());
    std::iota(all.begin(), all.end(), 0);
    queue.add(all);
    std::vector<std::vector<TestNumber>> batches;
    while (!queue.empty()) batches.push_back(queue.take(processes, 0).tests);
    return batches;
  }

 private:
  std::vector<ListedTest> list_;
  std::vector<TestMemory::Test> known_;
};

TEST_F(TestQueueOrder, FailedThenLongestThenAlone) {
  add({.module = 1, .is_alone = true}, 9);
  add({.module = 2}, 1);
  add({.module = 3}, 5);
  add({.module = 4}, 0.1F, true);
  EXPECT_THAT(batches_for(8), ElementsAre(ElementsAre(3), ElementsAre(2), ElementsAre(1), ElementsAre(0)));
}

TEST_F(TestQueueOrder, AGroupIsNeverCutEvenAcrossModules) {
  add({.module = 1, .group = 7}, 5);
  add({.module = 1}, 5);
  add({.module = 2, .group = 7}, 5);
  EXPECT_THAT(batches_for(8), ElementsAre(ElementsAre(0, 2), ElementsAre(1)));
}

TEST_F(TestQueueOrder, AFailedTestKeepsTheTestsBeforeIt) {
  for (int test = 0; test < 6; ++test) add({}, 0.2F, test == 3);
  EXPECT_THAT(batches_for(8).front(), ElementsAre(0, 1, 2, 3));
}

TEST_F(TestQueueOrder, OneProcessGetsEachModuleInOrder) {
  for (const float seconds : {1.F, 1.F, 9.F, 1.F}) add({.module = 1}, seconds);
  add({.module = 2}, 5);
  std::vector<TestNumber> order;
  for (const auto& batch : batches_for(1)) order.insert(order.end(), batch.begin(), batch.end());
  EXPECT_THAT(order, ElementsAre(0, 1, 2, 3, 4));
}

}  // namespace
}  // namespace gauntlet::engine
