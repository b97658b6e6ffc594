#include "runners/ctest/ctest_batch.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "model/text.hpp"
#include "process/files.hpp"
#include "runners/ctest/test_list.hpp"

namespace gauntlet::runners::ctest {
namespace {

using batches::runner_failure;

constexpr std::size_t most_lookalikes = 1'000'000;
constexpr int failed_tests_code = 8;

// The groups are the start of the line, the test's number and the rest.
const LazyRE2 numbered_line{R"(( +Start +| *(?:\d+/\d+)? +Test +#|)(\d+): (.*))", RE2::Latin1};
const LazyRE2 repeat_count{R"( \(run \d+/\d+\)$)", RE2::Latin1};  // after the name, in newer versions
const LazyRE2 summary_line{R"(\d+% tests passed.* out of \d+)", RE2::Latin1};

bool matches(std::string_view line, const LazyRE2& pattern, auto... groups) {
  return RE2::FullMatch({line.data(), line.size()}, *pattern, groups...);
}

bool is_lookalike(std::string_view line) {
  return matches(line, numbered_line) || matches(line, summary_line) ||
         line.starts_with("Problem executing ");
}

}  // namespace

CtestBatch::CtestBatch(const BatchSettings& settings, std::span<const TestNumber> tests,
                       const batches::Listing& list, int at_once)
    : settings_(settings),
      list_(list),
      at_once_(at_once),
      timer_(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)) {
  if (!timer_) process::throw_errno("cannot make a timer");
  std::string selection = "0,0,0";  // no range
  for (const TestNumber test : tests) {
    members_.emplace(list.marks.at(test), Member{test});
    selection += fmt::format(",{}", list.marks[test]);
  }
  std::filesystem::remove(settings.selection);
  process::AppendedFile(settings.selection).write(selection + "\n");
}

// This is the union of the numbered tests and of those with a label that none has, so the user's filters add
// nothing. An -R would do too, but it changes the numbers under -E. CTest 4 wants a value after -U.
batches::Launch CtestBatch::launch() const {
  batches::Launch launch = settings_.launch;
  launch.options.insert(launch.options.end(),
                        {"-V", "--output-on-failure", "--no-tests=ignore", "-j", std::to_string(at_once_),
                         "-U", "ON", "-L", "^no label is named like this$", "-I", settings_.selection});
  return launch;
}

void CtestBatch::receive(bool /*has_exited*/) {
  std::uint64_t expiries = 0;
  if (read(timer_.get(), &expiries, sizeof expiries) > 0) is_held_result_due_ = true;
}

void CtestBatch::take_output(std::string_view bytes) {
  output_.append(bytes);
  splitter_.feed(bytes, [this](std::string_view line) { take_line(line); });
}

void CtestBatch::report(TestEvents& events) {
  if (std::exchange(is_held_result_due_, false)) release_result();
  std::ranges::move(events_, std::back_inserter(events));
  events_.clear();
}

void CtestBatch::take_line(std::string_view line) {
  if (const auto echoed = echo_.empty() ? echo_.end() : echo_.find(stable_hash(line));
      echoed != echo_.end()) {
    echo_.erase(echoed);
    return;
  }
  if (!split_result_.empty()) return take_line(std::exchange(split_result_, {}).append(" ").append(line));
  std::string start;
  int index = 0;
  std::string rest;
  if (matches(line, numbered_line, &start, &index, &rest)) {
    if (start.find("Start") != std::string::npos) return start_test(index, std::move(rest));
    const auto found = running_.find(index);
    if (found == running_.end()) return;
    if (!start.empty() && found->second.line_breaks-- > 0) {
      split_result_ = line;
      return;
    }
    if (!start.empty()) return end_test(index, rest);
    found->second.run.take_output(rest);
    if (found->second.lookalikes.size() < most_lookalikes && is_lookalike(rest))
      found->second.lookalikes.insert(stable_hash(rest));
  } else if (matches(line, summary_line)) {
    has_summary_ = true;
    release_result();
  } else if (line.starts_with("Problem executing ")) {
    events_.emplace_back(runner_failure("CTestCustom.cmake", line, output_.text()));
  } else if (build_folder_.empty()) {
    build_folder_ = project_folder(line);
  } else if (const auto found = running_.find(last_started_); found != running_.end()) {
    found->second.run.take_note(line);
  }
}

void CtestBatch::start_test(int index, std::string name) {
  const bool is_repeat = held_ && held_->index == index;
  const bool has_failed_before = is_repeat && held_->result.is_failure();
  is_repeat ? held_.reset() : release_result();
  last_started_ = index;
  has_summary_ = false;
  const auto found = members_.find(index);
  const std::string& listed = found != members_.end() ? list_.tests[found->second.number].name : name;
  const std::string first_line = listed.substr(0, listed.find('\n'));
  if (found == members_.end() || valid_utf8(name) != first_line) RE2::Replace(&name, *repeat_count, "");
  const bool is_as_listed = valid_utf8(name) == first_line;
  const auto line_breaks = is_as_listed ? std::ranges::count(listed, '\n') : 0;
  if (found != members_.end() && found->second.stage == Stage::waiting) {
    if (is_as_listed) {
      found->second.stage = Stage::started;
      events_.emplace_back(TestStarted{found->second.number});
    } else {
      events_.emplace_back(runner_failure(
          "choosing the tests",
          fmt::format("test #{} was {} when it was listed, and now is {}", index, listed, name)));
    }
  }
  if (line_breaks > 0) name = join(split(listed, '\n'), " ");
  running_.insert_or_assign(index, Running{TestRun(name), name, line_breaks, has_failed_before});
}

void CtestBatch::end_test(int index, std::string_view rest) {
  release_result();
  Running test = std::move(running_.extract(index).mapped());
  held_ = {index, test.run.result(rest)};
  held_->result.name = printable(test.name);
  if (test.has_failed_before && held_->result.result == TestCase::Result::passed)
    held_->result.excuse = Excuse::retry;
  last_started_ = 0;
  echo_.clear();
  if (held_->result.is_failure()) echo_ = std::move(test.lookalikes);

  const itimerspec soon{.it_value = {.tv_nsec = 200'000'000}};
  timerfd_settime(timer_.get(), 0, &soon, nullptr);
  is_held_result_due_ = false;
}

void CtestBatch::release_result() {
  if (!held_) return;
  auto [index, result] = *std::exchange(held_, std::nullopt);
  if (result.is_failure()) failures_ += fmt::format("{}:{}\n", index, result.name);
  const auto found = members_.find(index);
  if (found != members_.end() && found->second.stage == Stage::started) {
    found->second.stage = Stage::ended;
    events_.emplace_back(TestEnded{found->second.number, std::move(result)});
  } else if (result.is_failure()) {
    result.result = TestCase::Result::error;
    result.name += found == members_.end() ? ", as a fixture" : ", run again";
    events_.emplace_back(RunnerFailed{std::move(result)});
  }
}

// Each ctest leaves only its own failures there, and `ctest --rerun-failed` would take them for all.
void CtestBatch::keep_failures() const {
  if (failures_.empty() || build_folder_.empty()) return;
  process::AppendedFile(settings_.failures).write(failures_);
  std::error_code read_only;
  std::filesystem::copy_file(settings_.failures, build_folder_ / "Testing/Temporary/LastTestsFailed.log",
                             std::filesystem::copy_options::overwrite_existing, read_only);
}

CtestBatch::End CtestBatch::finish(const process::Exit& exit, TestEvents& events) {
  release_result();
  report(events);
  keep_failures();
  const bool has_failed = !failures_.empty();
  const bool has_run_all =
      std::ranges::all_of(members_, [](const auto& member) { return member.second.stage == Stage::ended; });
  // There is no summary if all the tests are disabled.
  if (!running_.empty() || !(has_summary_ || (has_run_all && exit.succeeded()))) return End::died;
  if (has_failed && (settings_.stops_on_failure || !has_run_all)) {
    events.emplace_back(StopAsked{});
  } else if (!has_run_all) {
    events.emplace_back(runner_failure("choosing the tests",
                                       "ctest did not run all the tests that it was given", output_.text()));
  }
  if (!exit.succeeded() && (!has_failed || exit.code != failed_tests_code))
    events.emplace_back(batches::unexplained_exit(exit, output_.text()));
  return End::finished;
}

}  // namespace gauntlet::runners::ctest
