#pragma once

#include <map>
#include <set>

#include "engine/engine.hpp"
#include "schedule/test_helpers.hpp"
#include "verdict/test_evidence.hpp"

namespace gauntlet::test {

// Plays a cluster on a clock of its own, so that hours take no time.
class FakeExecutor : public engine::Executor {
 public:
  struct Play {
    Evidence evidence = exited();
    double seconds = 1;
    bool ignores_stop = false;
  };

  void lock_gpus(const LockRequest& request) override {
    LockAnswer& answer = answers_.emplace_back(LockAnswer{request});
    std::vector<int> gpus = request.gpus;
    gpus.insert(gpus.end(), request.others.begin(), request.others.end());
    for (const int gpu : gpus) {
      if (now_ < held_by_another_run_until[{request.node, gpu}]) {
        answer.busy.push_back({gpu, BusyGpu::Why::another_run, "is held"});
      } else if (now_ < filled_until[{request.node, gpu}] && std::ranges::count(request.gpus, gpu) > 0) {
        answer.busy.push_back({gpu, BusyGpu::Why::another_program, "is filled"});
      }
    }
    if (!answer.busy.empty() || request.task == 0) return;
    for (const int gpu : gpus) locked.emplace(request.node, gpu);
  }

  void unlock_gpus(int node, const std::vector<int>& gpus) override {
    for (const int gpu : gpus) locked.erase({node, gpu});
  }

  void start(const Assignment& assignment) override {
    started.push_back(assignment);
    Play one = play(assignment);
    one.evidence.place.node = "node-" + std::to_string(assignment.part.node);
    one.evidence.place.gpus = assignment.part.gpus;
    one.evidence.used = using_gpus(assignment.part.gpus);
    one.seconds += now_;
    running_.emplace_back(assignment, std::move(one));
  }

  void order_tests(int /*node*/, const TestOrder& /*order*/) override {}

  void stop(TaskId task, int node) override {
    for (auto& [assignment, one] : running_) {
      if ((task != 0 && (assignment.task != task || assignment.part.node != node)) || one.ignores_stop)
        continue;
      one.evidence.end = {TaskEnd::Kind::stopped};
      one.seconds = now_;
    }
  }

  void stop_all() override { stop(0, 0); }

  std::vector<engine::Update> wait(std::chrono::milliseconds /*patience*/) override {
    now_ += 0.5;
    if (now_ > 10'000) throw std::runtime_error("the engine waits for ever");
    std::vector<engine::Update> updates;
    if (const auto lost = losses.extract(now_)) {
      updates.emplace_back(engine::NodeLost{lost.mapped()});
      lost_.insert(lost.mapped());
      std::erase_if(running_, [&](const auto& one) { return one.first.part.node == lost.mapped(); });
    }
    for (LockAnswer& answer : std::exchange(answers_, {})) {
      if (!lost_.contains(answer.request.node)) updates.emplace_back(std::move(answer));
    }
    std::erase_if(running_, [&](const auto& entry) {
      const auto& [assignment, one] = entry;
      if (one.seconds <= now_)
        updates.emplace_back(engine::Finished{assignment.task, assignment.part_index, one.evidence});
      return one.seconds <= now_;
    });
    return updates;
  }

  std::optional<engine::Signal> signal() const override {
    return now_ >= signal_at ? std::optional(engine::Signal{"SIGTERM", 5}) : std::nullopt;
  }

  double now() const override { return now_; }

  std::function<Play(const Assignment&)> play = [](const Assignment&) { return Play{}; };
  std::map<double, int> losses;  // nodes, by the time at which they are lost
  double signal_at = engine::never;
  std::vector<Assignment> started;

  // By node and GPU.
  std::map<std::pair<int, int>, double> held_by_another_run_until;
  std::map<std::pair<int, int>, double> filled_until;
  std::set<std::pair<int, int>> locked;

 private:
  double now_ = 0;
  std::set<int> lost_;
  std::vector<LockAnswer> answers_;
  std::vector<std::pair<Assignment, Play>> running_;
};

using Play = FakeExecutor::Play;

class Engine : public testing::Test {
 protected:
  void begin(int nodes, double deadline = engine::never) { begin_on(cluster_of(nodes), deadline); }

  void begin_on(Inventory cluster, double deadline = engine::never) {
    inventory = std::move(cluster);
    engine.emplace(executor, inventory,
                   engine::EngineOptions{0, deadline, [this](auto) { return std::to_string(++folders_); }});
  }

  void add(const std::vector<Job>& jobs, engine::JobOptions options = {}) {
    outcomes.resize(outcomes.size() + jobs.size());
    engine->add(schedule::make_plan(jobs, inventory, {}), std::vector(jobs.size(), 1.0), options);
  }

  // The gist of each job that was ever added, or "none" for one that has not been judged.
  std::vector<std::string> run(const std::function<void(std::size_t)>& after_cell = {}) {
    engine->run([&](std::span<engine::Event> events) {
      for (engine::Event& event : events) {
        if (const auto* stopping = std::get_if<engine::Stopping>(&event)) stopped_by = stopping->why;
        if (const auto* busy = std::get_if<engine::GpuIsBusy>(&event)) busy_gpus.push_back(busy->gpu.gpu);
        if (std::holds_alternative<engine::PreparationFailed>(event)) ++harmless_failures;
        auto* judged = std::get_if<engine::CellJudged>(&event);
        if (judged == nullptr) continue;
        EXPECT_FALSE(outcomes.at(judged->job)) << "job " << judged->job << " was judged twice";
        outcomes[judged->job] = std::move(judged->outcome);
        if (after_cell) after_cell(judged->job);
      }
    });
    std::vector<std::string> gists;
    gists.reserve(outcomes.size());
    for (const auto& outcome : outcomes) gists.push_back(outcome ? gist_of(*outcome) : "none");
    return gists;
  }

  static Job with_suite(Job job, Suite suite) {
    suite.run = Command{"true"};
    job.suite = std::make_shared<const Suite>(std::move(suite));
    return job;
  }

  std::ptrdiff_t started(TaskKind kind) const {
    return std::ranges::count(executor.started, kind, &Assignment::kind);
  }

  FakeExecutor executor;
  Inventory inventory;
  std::optional<engine::Engine> engine;
  std::vector<std::optional<Outcome>> outcomes;
  std::string stopped_by;
  std::vector<int> busy_gpus;
  int harmless_failures = 0;

 private:
  int folders_ = 0;
};

}  // namespace gauntlet::test
