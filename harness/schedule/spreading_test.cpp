#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "schedule/planning/discovered.hpp"
#include "schedule/test_helpers.hpp"

namespace gauntlet::test {
namespace {

using schedule::Start;
using Starts = std::vector<Start>;

Job with_tests(Job job, Suite suite = {.name = "tests"}) {
  suite.run = Command{"pytest"};
  suite.tests.emplace();
  job.cell.suite = suite.name;
  job.suite = std::make_shared<const Suite>(std::move(suite));
  return job;
}

Job tests_without_gpus() {
  Job job = with_tests(job_on(0));
  job.needs.edit().gpu_use = GpuUse::hidden;
  return job;
}

std::multiset<int> nodes_of(const Starts& starts) {
  std::multiset<int> nodes;
  for (const Start& start : starts) nodes.insert(start.parts.front().node);
  return nodes;
}

// The first job's first task has started, and whatever else could.
struct Spreading {
  Spreading(Inventory nodes, const std::vector<Job>& jobs, int slots = 0)
      : inventory(std::move(nodes)), scheduler(inventory, slots) {
    add(jobs);
    for (started = scheduler.starts(0); started.at(0).kind != TaskKind::cell; started = scheduler.starts(0))
      scheduler.finish(started[0].task, true);
    like = started[0].parts[0];
  }

  void add(const std::vector<Job>& jobs) {
    scheduler.add(schedule::make_plan(jobs, inventory, {}), std::vector(jobs.size(), 10.0));
  }

  Starts spread(int more, const std::set<Pin>& only = {}) {
    scheduler.spread(0, like, more, only);
    return scheduler.starts(0);
  }

  Inventory inventory;
  schedule::Scheduler scheduler;
  Starts started;
  Part like;
};

TEST(Spreading, StartsAsManyTasksAsWereLastAskedFor) {
  Spreading run(cluster_of(2, 4), {with_tests(job_on(1))});
  EXPECT_FALSE(run.started[0].is_extra);
  run.scheduler.spread(0, run.like, 100);
  const Starts two = run.spread(2);
  ASSERT_EQ(two.size(), 2);
  EXPECT_TRUE(two[0].is_extra);
  EXPECT_EQ(nodes_of(run.spread(100, {{1, {0, 1, 2, 3}}})), (std::multiset{1, 1, 1, 1}));
  EXPECT_FALSE(run.scheduler.has_waiting_jobs());
  run.scheduler.finish(two[0].task, true);
  EXPECT_THAT(run.spread(0), testing::IsEmpty());
}

TEST(Spreading, KeepsOffUnlikePlaces) {
  Inventory inventory = cluster_of(7, 1);
  inventory.nodes[1].gpus[0].name = "H200";
  inventory.nodes[2].gpus[0].memory_mib = 1000;
  inventory.nodes[3].driver = {590};
  inventory.nodes[4].software.toolkits[0].version = {12, 8};
  inventory.nodes[5].gpus[0].capability = 100;
  Job job = with_tests(job_on(1));
  Spreading run(inventory, {job});
  EXPECT_FALSE(run.scheduler.can_spread(0, run.like, {{1, {0}}, {2, {0}}, {3, {0}}, {5, {0}}}));
  EXPECT_EQ(nodes_of(run.spread(9)), std::multiset{6});
  EXPECT_EQ(nodes_of(Spreading(inventory, {with_tests(job_on(0))}).spread(9)), std::multiset{6});
  EXPECT_EQ(nodes_of(Spreading(inventory, {tests_without_gpus()}).spread(9)), (std::multiset{1, 2, 5, 6}));
}

TEST(Spreading, KeepsAPinnedJobOnItsOwnGpu) {
  const Inventory inventory = cluster_of(2, 2);
  const Job job = with_tests(job_on(1), {.name = "each", .each = Each::gpu});
  Spreading run(inventory, {schedule::resolve_discovered(job, inventory).at(3)});
  EXPECT_THAT(run.spread(3), testing::IsEmpty());
  run.scheduler.finish(run.started[0].task, true);
  const Starts again = run.scheduler.starts(1);
  ASSERT_EQ(nodes_of(again), std::multiset{1});
  EXPECT_EQ(again[0].parts[0].gpus, run.like.gpus);
}

TEST(Spreading, YieldsToWaitingJobsUntilItsJobHasNoTaskLeft) {
  Spreading run(cluster_of(1, 2), {with_tests(job_on(1)), job_on(1), job_on(1)});
  run.spread(5);
  run.scheduler.finish(run.started[1].task, true);
  EXPECT_EQ(run.scheduler.starts(1).at(0).job, 2);
  EXPECT_FALSE(run.scheduler.has_waiting_jobs());
  run.scheduler.finish(run.started[0].task, true);
  EXPECT_TRUE(run.scheduler.has_waiting_jobs());
  EXPECT_TRUE(run.scheduler.starts(2).at(0).is_extra);
  EXPECT_THAT(run.scheduler.abandon_all(), testing::IsEmpty());
}

TEST(Spreading, LeavesAReservedNodeAlone) {
  Spreading run(cluster_of(1, 4), {with_tests(job_on(1))});
  run.add({job_on(4)});
  EXPECT_THAT(run.spread(3), testing::IsEmpty());
}

TEST(Spreading, SharesFreeRoomFairly) {
  Spreading run(cluster_of(2, 4), {with_tests(job_on(1)), with_tests(job_on(1))});
  run.scheduler.spread(1, run.started[1].parts[0], 100);
  const Starts extras = run.spread(100);
  EXPECT_EQ(extras.size(), 6);
  EXPECT_EQ(std::ranges::count(extras, 0U, &Start::job), 3);
}

TEST(Spreading, PreparesNodesAndDropsOnlyThoseThatFail) {
  Spreading run(cluster_of(3, 1), {with_tests(job_on(1), {.name = "set-up", .setup = gauntlet::Setup{}})});
  const Starts first = run.spread(1);
  ASSERT_EQ(first.size(), 1);
  EXPECT_EQ(first[0].kind, TaskKind::setup);
  EXPECT_THAT(run.scheduler.finish(first[0].task, false), testing::IsEmpty());
  EXPECT_FALSE(run.scheduler.can_spread(0, run.like, {{1, {0}}}));
  run.scheduler.finish(run.scheduler.starts(1).at(0).task, true);
  const Start extra = run.scheduler.starts(2).at(0);
  EXPECT_TRUE(extra.is_extra);

  EXPECT_THAT(run.scheduler.lose_node(2), testing::IsEmpty());
  EXPECT_TRUE(run.scheduler.put_back(extra.task));
  EXPECT_THAT(run.scheduler.lose_gpu(0, 0), testing::IsEmpty());
  EXPECT_FALSE(run.scheduler.can_spread(0, run.like));
  run.scheduler.finish(run.started[0].task, false);
  EXPECT_THAT(run.spread(1), testing::IsEmpty());
  EXPECT_FALSE(run.scheduler.has_waiting_jobs());
}

TEST(Spreading, IsNotHeldUpByItsOwnReports) {
  Spreading run(cluster_of(1, 2),
                {with_tests(job_on(1), {.name = "reports", .reports_elsewhere = {"out/"}})});
  EXPECT_EQ(run.spread(1).size(), 1);
}

TEST(Spreading, GivesEachTaskItsShareOfTheCpus) {
  const auto cores = [](const Job& job, int slots) {
    Spreading run(cluster_of(1), {job}, slots);
    std::vector<int> each{run.like.cores};
    for (const Start& start : run.spread(100)) each.push_back(start.parts[0].cores);
    return each;
  };
  EXPECT_EQ(cores(with_tests(job_on(2)), 0), std::vector(4, 16));
  EXPECT_EQ(cores(with_tests(job_on(2)), 8), std::vector(4, 2));
  EXPECT_EQ(cores(with_tests(job_on(1)), 3), std::vector(3, 1));
  EXPECT_EQ(cores(with_tests(job_on(1), {.name = "all", .books_whole_node = true}), 0), std::vector{64});
  EXPECT_EQ(cores(tests_without_gpus(), 0), std::vector{64});
  EXPECT_EQ(cores(tests_without_gpus(), 5), std::vector{5});
}

TEST(Spreading, RunsTestsThatSeeAnyGpuBesideNothingElseThatSeesOne) {
  EXPECT_EQ(Spreading(cluster_of(1), {with_tests(job_on(0)), job_on(0), job_on(1)}).started.size(), 1);
  EXPECT_EQ(Spreading(cluster_of(1, 0), {with_tests(job_on(0)), job_on(0)}).started.size(), 2);
}

RC_GTEST_PROP(Spreading, NeverBooksAGpuTwiceOrLeavesAJobWithoutATask, ()) {
  const Inventory inventory = cluster_of(3, 2);
  std::vector<Job> jobs;
  for (int left = *rc::gen::element(1, 3, 8); left > 0; --left) {
    Suite suite{.name = std::to_string(left), .books_whole_node = *rc::gen::element(false, false, true)};
    if (*rc::gen::arbitrary<bool>()) suite.setup.emplace();
    const Job job = job_on(*rc::gen::element(0, 1, 1, 2));
    jobs.push_back(*rc::gen::element(false, true, true) ? with_tests(job, suite) : job);
  }
  schedule::Scheduler scheduler(schedule::make_plan(jobs, inventory, {}), inventory,
                                *rc::gen::element(0, 1, 3), std::vector(jobs.size(), 10.0));
  std::vector tasks_left(jobs.size(), 1);
  Starts running;
  for (int step = 0;; ++step) {
    if (step == 4) scheduler.lose_gpu(1, 0);
    for (const Start& start : scheduler.starts(step)) {
      running.push_back(start);
      if (start.kind != TaskKind::cell) continue;
      --tasks_left[start.job];
      if (start.is_extra || !jobs[start.job].suite->tests) continue;
      tasks_left[start.job] = *rc::gen::element(0, 1, 5);
      scheduler.spread(start.job, start.parts[0], tasks_left[start.job]);
    }
    std::set<std::pair<int, int>> held;
    for (const Start& start : running) {
      for (const int gpu : start.parts[0].gpus) RC_ASSERT(held.emplace(start.parts[0].node, gpu).second);
    }
    if (running.empty() && !scheduler.has_waiting_jobs()) break;
    RC_ASSERT(step < 200);
    if (running.empty()) continue;
    std::swap(running[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, running.size()))],
              running.back());
    scheduler.finish(running.back().task, true);
    running.pop_back();
  }
  RC_ASSERT(tasks_left == std::vector(jobs.size(), 0));
}

}  // namespace
}  // namespace gauntlet::test
