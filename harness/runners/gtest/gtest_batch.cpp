#include "runners/gtest/gtest_batch.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <unordered_set>

#include "model/text.hpp"
#include "runners/gtest/json_report.hpp"

namespace gauntlet::runners::gtest {
namespace {

using batches::runner_failure;
using Result = TestCase::Result;

constexpr std::size_t most_parts = 100;  // of one test

const LazyRE2 disabled_name{R"((?:^|[./])DISABLED_)", RE2::Latin1};
const LazyRE2 sanitizer_summary{R"((?m)^(?:SUMMARY: \w+Sanitizer: |=+ ERROR SUMMARY: [1-9]))", RE2::Latin1};

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

int badness(const TestCase& test) {
  return test.is_failure() ? 2 : static_cast<int>(test.result != Result::passed);
}

}  // namespace

GtestBatch::GtestBatch(const BatchSettings& settings, std::span<const TestNumber> tests,
                       const batches::Listing& list)
    : settings_(settings), list_(list), tests_(tests) {
  for (const TestNumber number : tests) {
    const std::string& id = list.tests.at(number).name;
    members_.emplace(id, Member{number});
    if (!filter_.empty()) filter_ += ':';
    // A filter has no way to quote these.
    for (const char letter : id) filter_ += letter == ':' || letter == '-' || letter == '*' ? '?' : letter;
  }
  std::filesystem::remove(settings.report);
}

batches::Launch GtestBatch::launch() const {
  batches::Launch launch = settings_.launch;
  launch.options = {"--gtest_stream_result_to=" + stream_.address(),
                    "--gtest_output=json:" + settings_.report.string(), "--gtest_color=no",
                    "--gtest_break_on_failure=0", "--gtest_filter=" + filter_};
  if (settings_.checks_contexts) launch.environment.set("GAUNTLET_GTEST_STREAM", stream_.address());
  return launch;
}

// The output is read after the events, so it has all that was printed before them, and may have more.
void GtestBatch::receive(bool has_exited) {
  if (stream_.receive(lines_, has_exited) && !has_exited)
    output_at_round_ = {output_at_round_[1], output_at_round_[2], output_.end()};
}

void GtestBatch::report(TestEvents& events) {
  for (const std::string& line : std::exchange(lines_, {})) take_event(line, events);
}

void GtestBatch::take_event(std::string_view line, TestEvents& events) {
  if (take_prefix(line, "gauntlet_context=")) {
    context_ = parse_number<int>(line).value_or(no_context);
  } else if (take_prefix(line, "event=TestCaseStart&name=")) {
    start_suite(line, events);
  } else if (take_prefix(line, "event=TestStart&name=")) {
    start_test(line, events);
  } else if (take_prefix(line, "event=TestPartResult&")) {
    TestPart part = parse_part(line);
    if (running_.empty()) return take_outside_part(part, events);
    if (part.message == "Succeeded" || part.message.starts_with("Succeeded\n")) return;
    if (parts_.size() == most_parts) parts_.pop_back();
    parts_.push_back(std::move(part));
  } else if (take_prefix(line, "event=TestEnd&")) {
    end_test(line, events);
  } else if (take_prefix(line, "event=TestCaseEnd&")) {
    end_suite(line.starts_with("passed=1"), events);
  } else if (take_prefix(line, "event=TestIterationEnd&")) {
    says_failed_ = says_failed_ || !line.starts_with("passed=1");
  } else if (line.starts_with("event=TestProgramEnd&")) {
    has_ended_ = true;
  }
}

void GtestBatch::start_suite(std::string_view name, TestEvents& events) {
  suite_ = name;
  const std::string prefix = suite_ + ".";
  SetUpStarted set_up;
  for (const TestNumber number : tests_) {
    const std::string& id = list_.tests[number].name;
    if (id.starts_with(prefix) && members_.at(id).stage == Stage::waiting &&
        !RE2::PartialMatch(id, *disabled_name))
      set_up.tests.push_back(number);
  }
  events.emplace_back(std::move(set_up));
}

void GtestBatch::start_test(std::string_view name, TestEvents& events) {
  running_ = fmt::format("{}.{}", suite_, name);
  parts_.clear();
  output_start_ = std::max(output_start_, output_at_round_[0]);
  has_started_tests_ = true;
  const auto member = members_.find(running_);
  if (member == members_.end()) {
    if (filter_.find('?') != std::string::npos || std::exchange(has_stray_tests_, true)) return;
    fail(runner_failure("choosing the tests",
                        fmt::format("the program ran {}, which --gtest_filter did not name. Set a filter of "
                                    "its own before InitGoogleTest, or in 'run'.",
                                    running_)),
         events);
  } else if (member->second.stage == Stage::waiting && !is_stopped_) {
    member->second.stage = Stage::started;
    events.emplace_back(TestStarted{member->second.number});
  }
}

void GtestBatch::end_test(std::string_view fields, TestEvents& events) {
  const std::string id = std::exchange(running_, {});
  PartsResult result;
  if (!fields.starts_with("passed=1")) {
    const std::string_view output = output_.from(output_start_);
    const std::string_view own = own_output(output, id);
    result = result_of(parts_, own);
    if (result.test.result == Result::passed) result = {{.result = Result::skipped}, true};
    // The printer's last line for it may have come.
    const std::string_view after(own.end(), output.end());
    if (!after.empty()) output_start_ = output_.end() - after.size();
    if (after.starts_with("[  SKIPPED ]")) result.is_doubtful = false;
  }
  TestCase& test = result.test;
  fields.remove_prefix(fields.rfind('=') + 1);
  test.seconds = parse_number<double>(fields.substr(0, fields.find("ms"))).value_or(0) / 1000;
  has_failures_ = has_failures_ || test.is_failure();

  const auto found = members_.find(id);
  const int context = context_ > 0 ? context_ : std::exchange(context_, no_context);
  if (found != members_.end() && found->second.stage == Stage::started) {
    if (test.result == Result::skipped && test.message.empty())
      explain_forced_skip(test, found->second.number, events);
    if (result.is_doubtful && test.result == Result::skipped) doubts_.push_back({suite_, id, test.message});
    end_member(found->second, {found->second.number, std::move(test), context}, events);
  } else if (context > 0) {
    fail(runner_failure(id, fmt::format("CUDA error {} made a context unusable", context)), events);
  } else if (found != members_.end() && test.is_failure()) {
    test.name = id + ", run again";
    fail({std::move(test)}, events);
  }
}

// GoogleTest itself skips tests, with no message, after a failed set-up and under --gtest_fail_fast.
void GtestBatch::explain_forced_skip(TestCase& test, TestNumber number, TestEvents& events) {
  for (const std::optional<TestCase>& set_up : {environment_result_, suite_result_}) {
    if (!set_up || !set_up->is_failure()) continue;
    test = *set_up;
    test.result = Result::error;
    test.message = "it did not run, because its set-up failed: " + test.message;
    return;
  }
  if (has_failures_ && parts_.size() == 1 && parts_[0].line == list_.marks.at(number)) {
    test = {.result = Result::not_run, .message = "the program stops at its first failure"};
    stop(events);
  }
}

void GtestBatch::end_member(Member& member, TestEnded ended, TestEvents& events) {
  if (settings_.repeats) {
    const double seconds = ended.result.seconds + (worst_repeat_ ? worst_repeat_->result.seconds : 0);
    if (worst_repeat_ && badness(worst_repeat_->result) >= badness(ended.result))
      ended.result = std::move(worst_repeat_->result);
    ended.result.seconds = seconds;
    worst_repeat_ = std::move(ended);
    return;
  }
  const bool stops = settings_.fails_fast && ended.result.is_failure();
  member.stage = Stage::ended;
  events.emplace_back(std::move(ended));
  if (stops) stop(events);
}

void GtestBatch::end_suite(bool has_passed, TestEvents& events) {
  while (has_passed && !doubts_.empty() && doubts_.back().suite == suite_) doubts_.pop_back();
  if (context_ > 0) {
    fail(runner_failure(suite_,
                        fmt::format("CUDA error {} made a context unusable in TearDownTestSuite", context_)),
         events);
  } else {
    context_ = no_context;
  }
  suite_.clear();
  suite_result_.reset();
}

void GtestBatch::take_outside_part(const TestPart& part, TestEvents& events) {
  std::optional<TestCase>& earlier = suite_.empty() ? environment_result_ : suite_result_;
  PartsResult result = result_of({&part, 1}, output_.from(std::max(output_start_, output_at_round_[0])));
  if (result.test.result == Result::passed || (earlier && earlier->is_failure())) return;
  result.test.name =
      suite_.empty() ? "global test environment" : suite_ + ": SetUpTestSuite or TearDownTestSuite";
  if (result.is_doubtful && !earlier) doubts_.push_back({suite_, result.test.name, result.test.message});
  earlier = result.test;
  if (!result.test.is_failure()) return;
  result.test.result = Result::error;
  fail({std::move(result.test)}, events);
}

void GtestBatch::fail(RunnerFailed failure, TestEvents& events) {
  has_failures_ = true;
  events.emplace_back(std::move(failure));
}

void GtestBatch::stop(TestEvents& events) {
  if (!std::exchange(is_stopped_, true)) events.emplace_back(StopAsked{});
}

GtestBatch::End GtestBatch::finish(const process::Exit& exit, TestEvents& events) {
  const bool is_whole = has_ended_ || context_ > 0;
  if (worst_repeat_ && is_whole) {
    const bool stops = settings_.fails_fast && worst_repeat_->result.is_failure();
    events.emplace_back(std::move(*worst_repeat_));
    if (stops) stop(events);
  }
  if (says_failed_ || !has_ended_) settle_doubts(events);
  if (stream_.has_second_program()) {
    fail(runner_failure("starting the tests",
                        "the command starts several GoogleTest processes. Give each "
                        "program a suite of its own, or leave 'tests' out."),
         events);
  }
  if (!is_whole) return End::died;
  if (context_ > 0) return End::cut_short;
  const bool has_run_all = !is_stopped_ && end_unstarted_tests(events);
  check_exit(exit, events);
  return has_run_all ? End::finished : End::cut_short;
}

void GtestBatch::settle_doubts(TestEvents& events) {
  if (doubts_.empty()) return;
  std::unordered_set<std::string> skipped;
  for (ReportedTest& test : read_json_report(settings_.report).value_or(std::vector<ReportedTest>{})) {
    if (test.is_skipped) skipped.insert(std::move(test.id));
  }
  for (const Doubt& doubt : doubts_) {
    if (skipped.contains(doubt.id) ||
        output_.text().find("[  SKIPPED ] " + doubt.id + " ") != std::string_view::npos)
      continue;
    fail(runner_failure(doubt.id, has_ended_ ? doubt.message
                                             : "the program ended before it told whether this is a skip or a "
                                               "failure: " +
                                                   doubt.message),
         events);
  }
}

// False if some are left.
bool GtestBatch::end_unstarted_tests(TestEvents& events) {
  const bool is_all_skipped = environment_result_ && !has_started_tests_ && !says_failed_;
  std::string_view left;
  for (const TestNumber number : tests_) {
    const std::string& id = list_.tests[number].name;
    if (members_.at(id).stage != Stage::waiting) continue;
    const bool is_disabled = RE2::PartialMatch(id, *disabled_name);
    if (!is_disabled && !is_all_skipped) {
      left = id;
      continue;
    }
    events.emplace_back(TestStarted{number});
    events.emplace_back(TestEnded{number,
                                  {.result = Result::skipped,
                                   .message = is_disabled ? "disabled" : environment_result_->message,
                                   .is_placeholder = is_disabled}});
  }
  if (!left.empty() && !has_started_tests_ && !has_failures_) {
    fail(runner_failure("choosing the tests",
                        fmt::format("the program lists {}, but did not run it when asked to", left),
                        output_.text()),
         events);
  }
  return left.empty();
}

void GtestBatch::check_exit(const process::Exit& exit, TestEvents& events) {
  const std::string_view last = batches::last_bytes(output_.from(output_start_));
  if (says_failed_ && !has_failures_)
    return fail(runner_failure("outside the tests", "the program failed outside its tests", last), events);
  // compute-sanitizer fails when none of a batch's tests uses CUDA.
  const bool only_lacks_cuda =
      exit.code == 255 &&
      last.find("terminated before first instrumented API call") != std::string_view::npos;
  // A sanitizer may exit with the same code as a failed test.
  const bool is_explained =
      exit.code == 1 && says_failed_ && !RE2::PartialMatch({last.data(), last.size()}, *sanitizer_summary);
  if (!exit.succeeded() && !is_explained && !only_lacks_cuda)
    fail(batches::unexplained_exit(exit, last), events);
}

}  // namespace gauntlet::runners::gtest
