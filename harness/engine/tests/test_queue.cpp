#include "engine/tests/test_queue.hpp"

#include <algorithm>
#include <tuple>

namespace gauntlet::engine {

TestQueue::TestQueue(std::span<const ListedTest> list, std::span<const TestMemory::Test> known)
    : list_(list), known_(known) {}

TestsLeft TestQueue::left(const Sum& sum) const {
  return {sum.count, std::max(0.0, sum.known_seconds) + static_cast<double>(sum.unknown) * unknown_seconds_ +
                         static_cast<double>(sum.count - sum.unknown) * extra_seconds_};
}

double TestQueue::seconds_of(TestNumber test) const {
  return known_[test].seconds < 0 ? unknown_seconds_ : known_[test].seconds + extra_seconds_;
}

double TestQueue::seconds_of(std::span<const TestNumber> tests) const {
  double seconds = 0;
  for (const TestNumber test : tests) seconds += seconds_of(test);
  return seconds;
}

void TestQueue::count(const Run& run, bool is_alone, int sign) {
  Sum& sum = is_alone ? alone_ : shared_;
  for (const TestNumber test : run) {
    sum.count += sign;
    if (known_[test].seconds < 0) sum.unknown += sign;
    sum.known_seconds += sign * std::max<double>(0, known_[test].seconds);
  }
}

void TestQueue::add(std::vector<TestNumber> tests) {
  std::ranges::sort(tests);
  std::map<std::tuple<std::uint32_t, std::uint32_t, bool>, Run> runs;
  for (const TestNumber number : tests) {
    const ListedTest& test = list_[number];
    runs[test.group != 0 ? std::tuple(test.group, 0U, false) : std::tuple(0U, test.module, test.is_alone)]
        .push_back(number);
  }
  for (auto& [key, run] : runs) {
    const Priority priority = priority_of(run);
    insert(priority, std::move(run));
  }
}

TestQueue::Priority TestQueue::priority_of(const Run& run) const {
  Priority priority{.minus_total = -seconds_of(run), .first = run.front()};
  for (const TestNumber test : run) {
    priority.is_alone |= list_[test].is_alone;
    priority.has_not_failed &= !known_[test].has_failed;
    priority.minus_longest = std::min(priority.minus_longest, -seconds_of(test));
  }
  if (list_[run.front()].group != 0) priority.minus_longest = priority.minus_total;
  return priority;
}

void TestQueue::insert(Priority priority, Run run) {
  count(run, priority.is_alone, 1);
  priority.first = run.front();
  runs_.emplace(priority, std::move(run));
}

// Gives about `seconds` of neighbours. The rest goes back into the queue.
TestQueue::Run TestQueue::cut(Priority priority, Run run, double seconds, int processes) {
  auto begin = run.begin();
  if (processes > 1) {
    begin = std::ranges::find_if(run, [&](TestNumber test) { return known_[test].has_failed; });
    if (begin == run.end())
      begin = std::ranges::max_element(run, {}, [&](TestNumber test) { return seconds_of(test); });
  }
  auto end = begin + 1;
  const auto take_earlier = [&](double room) {
    while (begin != run.begin() && room >= seconds_of(*(begin - 1))) {
      room -= seconds_of(*--begin);
      seconds -= seconds_of(*begin);
    }
  };
  seconds -= seconds_of(*begin);
  // An earlier test may be why it failed, and it must not pass for being run without that one. So it gets
  // them, up to half of what one process has time for.
  if (known_[*begin].has_failed)
    take_earlier(std::max(1.0, (shared().seconds + seconds_of(run)) / (2 * processes)));
  while (end != run.end() && seconds >= seconds_of(*end)) seconds -= seconds_of(*end++);
  take_earlier(seconds);

  Run taken(begin, end);
  run.erase(begin, end);
  // One process goes through a module in the list's order, as the runner would.
  if (!run.empty() && processes > 1) priority = priority_of(run);
  if (!run.empty()) insert(priority, std::move(run));
  return taken;
}

TestBatch TestQueue::take(int processes, double least_seconds) {
  TestBatch batch{.is_alone = runs_.begin()->first.is_alone};
  constexpr int batches_for_each_process = 2;
  const double target = std::max(least_seconds, left(batch.is_alone ? alone_ : shared_).seconds /
                                                    (batches_for_each_process * processes));
  double room = target;
  while (!runs_.empty() && runs_.begin()->first.is_alone == batch.is_alone) {
    // A second module goes in only whole: its set-up would be paid for a few tests.
    const double seconds = seconds_of(runs_.begin()->second);
    if (!batch.tests.empty() && seconds > room) break;
    const Priority priority = runs_.begin()->first;
    Run run = std::move(runs_.extract(runs_.begin()).mapped());
    count(run, batch.is_alone, -1);
    if (seconds > room && list_[run.front()].group == 0) run = cut(priority, std::move(run), room, processes);
    room -= seconds;
    batch.tests.insert(batch.tests.end(), run.begin(), run.end());
  }
  return batch;
}

}  // namespace gauntlet::engine
