#include "engine/tests/test_cell.hpp"

#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "verdict/judge.hpp"

namespace gauntlet::engine {
namespace {

// Plays a cell's tasks, which list the tests in their own orders, give tests back and are lost, all at
// random.
class RandomTasks {
 public:
  explicit RandomTasks(unsigned seed) : random_(seed) {
    for (unsigned test = 0, count = below(60); test <= count; ++test) {
      list_.push_back({.name = std::to_string(test),
                       .module = below(5),
                       .group = below(8) == 0 ? 1U : 0U,
                       .is_alone = below(10) == 0});
      if (seed % 2 == 0 && below(20) == 0) failing.insert(list_.back().name);
    }
  }

  Outcome run() {
    for (int step = 0; step < 100'000; ++step, now_ += 0.1) {
      const int wanted = cell_.tasks_wanted();
      if (wanted == 0 && !cell_.has_tasks()) break;
      if (wanted > 0 && tasks_.size() < 4) start_task();
      for (const TestOrder& order : cell_.orders(now_)) take(order);
      act(std::next(tasks_.begin(), below(tasks_.size()))->first);
    }
    const verdict::Attempt attempt =
        verdict::assess_spread(*job_, cell_.evidence(now_), verdict::Purpose::first, nullptr);
    return verdict::judge(*job_, {&attempt, 1});
  }

  std::size_t listed() const { return list_.size(); }

  std::set<std::string> failing;
  std::multiset<std::string> reported;

 private:
  struct FakeTask {
    std::vector<ListedTest> list;
    std::deque<TestNumber> held{};
    std::size_t received = 0;
    bool has_listed = false;
    bool is_dismissed = false;
  };

  unsigned below(std::size_t bound) { return static_cast<unsigned>(random_() % bound); }

  void start_task() {
    FakeTask& task = tasks_[++last_task_] = {list_};
    std::ranges::shuffle(task.list, random_);
    cell_.add_task(last_task_, {static_cast<int>(last_task_)}, now_);
  }

  void take(const TestOrder& order) {
    FakeTask& task = tasks_.at(order.task);
    task.is_dismissed |= order.is_dismissed;
    task.received += order.batches.size();
    for (const TestBatch& batch : order.batches)
      task.held.insert(task.held.end(), batch.tests.begin(), batch.tests.end());
    EXPECT_TRUE(!task.is_dismissed || task.held.empty());
  }

  void act(TaskId number) {
    FakeTask& task = tasks_.at(number);
    if (task.is_dismissed || below(40) == 0) {
      task.is_dismissed ? cell_.end_task(number, {.end = {TaskEnd::Kind::exited}}) : cell_.lose_task(number);
      tasks_.erase(number);
      return;
    }
    TestUpdate update{.task = number, .batches_received = task.received, .processes = 2};
    if (!std::exchange(task.has_listed, true)) update.list = task.list;
    if (!task.held.empty() && below(5) == 0) {
      update.given_back = {task.held.back()};
      task.held.pop_back();
    } else if (!task.held.empty()) {
      const std::string& name = *reported.insert(task.list[task.held.front()].name);
      const auto result = failing.contains(name) ? TestCase::Result::failed : TestCase::Result::passed;
      update.results = {{task.held.front(), {.result = result, .seconds = 1}}};
      task.held.pop_front();
    }
    update.batches_wanted = task.received + (task.held.empty() ? 1 : 0);
    update.can_give_back = task.held.size() > 1;
    cell_.take(std::move(update), now_);
  }

  std::mt19937 random_;
  std::vector<ListedTest> list_;
  std::shared_ptr<const Job> job_ = std::make_shared<const Job>(
      Job{.suite = std::make_shared<const Suite>(Suite{.run = Command{}, .tests = TestOptions{}})});
  TestCell cell_{job_, {}, {}, true};
  std::map<TaskId, FakeTask> tasks_;
  TaskId last_task_ = 0;
  double now_ = 0;
};

TEST(TestCell, EachTestGetsItsOwnResultOnceWhateverBecomesOfTheTasks) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    RandomTasks tasks(seed);
    const Outcome outcome = tasks.run();
    ASSERT_EQ(outcome.tests.counts().ran(), tasks.listed());
    ASSERT_EQ(tasks.reported.size(), tasks.listed());
    outcome.tests.for_each([&](const TestCase& test) {
      EXPECT_EQ(tasks.reported.count(test.name), 1);
      EXPECT_EQ(test.is_failure(), tasks.failing.contains(test.name));
    });
    ASSERT_EQ(outcome.status, tasks.failing.empty() ? Status::passed : Status::failed) << outcome.reason;
  }
}

}  // namespace
}  // namespace gauntlet::engine
