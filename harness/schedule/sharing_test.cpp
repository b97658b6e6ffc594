#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "schedule/planning/discovered.hpp"
#include "schedule/test_helpers.hpp"

namespace gauntlet::test {
namespace {

Inventory cluster_with_memory(int nodes, int gpus, int mib = 1000) {
  Inventory inventory = cluster_of(nodes, gpus);
  for (NodeInventory& node : inventory.nodes) {
    for (Gpu& gpu : node.gpus) gpu.memory_mib = mib;
  }
  return inventory;
}

Job needing(int mib, int gpus = 1, Suite suite = {}) {
  Job job = job_on(gpus);
  job.cell.suite = suite.name = "needs-" + std::to_string(mib);
  suite.run = Command{"true"};
  suite.gpu_memory_mib = mib;
  job.suite = std::make_shared<const Suite>(std::move(suite));
  return job;
}

std::vector<schedule::Start> first_starts(const std::vector<Job>& jobs, const Inventory& inventory) {
  return schedule::Scheduler(schedule::make_plan(jobs, inventory, {}), inventory, 0,
                             std::vector(jobs.size(), 1.0))
      .starts(0);
}

TEST(Sharing, FillsAGpuToNineTenths) {
  const Inventory inventory = cluster_with_memory(1, 1);
  EXPECT_EQ(first_starts(std::vector(9, needing(300)), inventory).size(), 3);
  EXPECT_EQ(first_starts(std::vector(9, needing(301)), inventory).size(), 2);
  const auto alone = first_starts({needing(950), needing(1)}, inventory);
  ASSERT_EQ(alone.size(), 1);
  EXPECT_FALSE(alone[0].parts[0].has_neighbours);
  EXPECT_EQ(first_starts(std::vector(9, needing(1)), cluster_with_memory(1, 1, 0)).size(), 1);
}

TEST(Sharing, IsNotForCellsThatMeasureOrRunTests) {
  for (const Suite& suite :
       {Suite{.books_whole_node = true}, Suite{.requirements = {{}}}, Suite{.tests = TestOptions{}}})
    EXPECT_EQ(first_starts(std::vector(2, needing(1, 1, suite)), cluster_with_memory(1, 1)).size(), 1);
}

TEST(Sharing, TakesEmptyGpusFirstOnWhicheverNode) {
  Inventory inventory = cluster_with_memory(2, 4);
  inventory.nodes[0].gpus.resize(1);
  std::set<std::pair<int, int>> used;
  for (const schedule::Start& start : first_starts(std::vector(5, needing(100)), inventory))
    used.emplace(start.parts[0].node, start.parts[0].gpus.at(0));
  EXPECT_EQ(used.size(), 5);
}

TEST(Sharing, KeepsACellOffGpusThatAreTooSmall) {
  Inventory inventory = cluster_with_memory(2, 1);
  EXPECT_EQ(schedule::make_plan({needing(1001)}, inventory, {})[0].obstacle->reason,
            "its gpu_memory is 1001 MiB, and node-0/gpu0 has 1000 MiB");
  inventory.nodes[1].gpus[0].memory_mib = 2000;
  EXPECT_EQ(first_starts({needing(1001)}, inventory).at(0).parts[0].node, 1);
}

TEST(Sharing, DoesNotStarveACellThatNeedsTheWholeGpu) {
  const Inventory inventory = cluster_with_memory(1, 1);
  const Job on_each_gpu = schedule::resolve_discovered(needing(1, 1, {.each = Each::gpu}), inventory).at(0);
  for (const Job& whole : {job_on(1), needing(850), on_each_gpu}) {
    schedule::Scheduler scheduler(schedule::make_plan(std::vector(50, needing(400)), inventory, {}),
                                  inventory, 0, std::vector(50, 10.0));
    std::vector<schedule::Start> started = scheduler.starts(0);
    scheduler.add(schedule::make_plan({whole}, inventory, {}), std::vector{20.0});
    // The others end in turn, so the GPU is never empty unless it is kept so.
    for (int oldest = 0; started.back().job != 50; ++oldest) {
      scheduler.finish(started.at(oldest).task, true);
      std::ranges::move(scheduler.starts(5.0 * (oldest + 1)), std::back_inserter(started));
    }
    EXPECT_LE(started.size(), 4);
  }
}

RC_GTEST_PROP(Sharing, RunsEveryCellWithinMemoryAndKnowsWhichHadNeighbours, ()) {
  const Inventory inventory = cluster_with_memory(2, 2);
  std::vector<Job> jobs;
  std::vector<double> seconds;
  for (int left = *rc::gen::element(3, 10, 30); left > 0; --left) {
    jobs.push_back(needing(*rc::gen::element(0, 100, 100, 400, 950), *rc::gen::element(0, 1, 1, 1, 1, 2)));
    seconds.push_back(*rc::gen::element(1, 10, 100));
  }
  schedule::Scheduler scheduler(schedule::make_plan(jobs, inventory, {}), inventory, *rc::gen::element(0, 3),
                                seconds);
  std::vector<schedule::Start> running;
  std::set<TaskId> have_met;
  std::size_t ended = 0;
  for (int step = 0;; ++step) {
    std::ranges::move(scheduler.starts(step), std::back_inserter(running));
    if (running.empty()) break;
    std::map<std::pair<int, int>, std::vector<schedule::Start>> on_gpus;
    for (const schedule::Start& start : running) {
      for (const int gpu : start.parts[0].gpus) on_gpus[{start.parts[0].node, gpu}].push_back(start);
    }
    std::erase_if(on_gpus, [](const auto& entry) { return entry.second.size() == 1; });
    for (const auto& [gpu, starts] : on_gpus) {
      int mib = 0;
      for (const schedule::Start& start : starts) {
        RC_ASSERT(start.parts[0].has_neighbours && !start.parts[0].runs_again_alone);
        mib += jobs[start.job].suite->gpu_memory_mib;
        have_met.insert(start.task);
      }
      RC_ASSERT(mib <= 900);
    }
    std::swap(running[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, running.size()))],
              running.back());
    const TaskId task = running.back().task;
    running.pop_back();
    RC_ASSERT(scheduler.has_had_neighbours(task) == have_met.contains(task));
    if (have_met.contains(task) && *rc::gen::arbitrary<bool>()) {
      RC_ASSERT(scheduler.put_back_alone(task));
    } else {
      scheduler.finish(task, true);
      ++ended;
    }
  }
  RC_ASSERT(ended == jobs.size());
}

}  // namespace
}  // namespace gauntlet::test
