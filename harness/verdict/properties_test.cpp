// Seeded random evidence, attempts and rules.

#include <random>
#include <set>

#include "verdict/checks/checks.hpp"
#include "verdict/table.hpp"
#include "verdict/test_evidence.hpp"

namespace gauntlet::test {
namespace {

constexpr unsigned random_cases = 4000;
constexpr std::array some_causes{Cause::test_failure,   Cause::crash,         Cause::out_of_memory,
                                 Cause::nccl_transport, Cause::timeout,       Cause::wrong_result,
                                 Cause::too_slow,       Cause::hardware_fault};
constexpr std::array some_tests{"a", "b", "c"};

// A cell with the attempts that the engine would have asked for.
class RandomCell {
 public:
  explicit RandomCell(unsigned seed) : random_(seed), job(random_job()), repetition{one_in(5) ? 2 : 1} {
    if (job.needs->kernel && one_in(2)) repetition.ran_before = {"earlier"};
    const std::size_t nodes = one_in(2) ? 1 : 2 + random_() % 2;
    for (std::optional purpose = verdict::Purpose::first; purpose;
         purpose = verdict::next_attempt(job, attempts, repetition)) {
      std::vector<Evidence>& parts = evidence.emplace_back(nodes, good_evidence());
      while (one_in(2)) add_fault(parts[random_() % nodes]);
      attempts.push_back(verdict::assess(job, parts, *purpose));
    }
  }

  Outcome judged() const { return verdict::judge(job, attempts, repetition); }

  void assess_again() {
    for (std::size_t at = 0; at < attempts.size(); ++at)
      attempts[at] = verdict::assess(job, evidence[at], attempts[at].purpose);
  }

  bool one_in(unsigned count) { return random_() % count == 0; }
  auto& any_of(auto& items) { return items[random_() % items.size()]; }
  void shuffle(auto&& items) { std::shuffle(items.begin(), items.end(), random_); }

  Problem random_problem() {
    Problem problem{static_cast<ProblemKind>(random_() % problem_kind_names.size()), "", any_of(some_causes)};
    if (problem.kind == ProblemKind::test_failed) problem.test = failing(any_of(some_tests)).id();
    return problem;
  }

 private:
  Job random_job() {
    Suite suite{.retries = static_cast<int>(random_() % 3)};
    has_tests_ = one_in(2);
    while (one_in(2)) {
      Expectation& rule = suite.expectations.emplace_back();
      if (one_in(2)) rule.cause = any_of(some_causes);
      if (has_tests_ && !one_in(3)) rule.test = one_in(4) ? "*" : failing(any_of(some_tests)).id();
      rule.intermittent = !one_in(4);
    }
    if (one_in(4)) suite.requirements = {{.metric = "time", .most = 1}};
    const NcclChoice choice =
        one_in(2) ? NcclChoice{} : NcclChoice{.transport = "socket", .algorithm = "ring"};
    if (!has_tests_ && one_in(2)) return kernel_job(suite, choice);
    if (has_tests_ && one_in(3)) suite.test_requirements = {{.min_passed = 2}};
    if (has_tests_ && one_in(3)) suite.results = {"*.xml"};
    suite.failed_tests_skip_work = has_tests_ && one_in(4);
    if (one_in(4)) suite.probe = Command{"probe"};
    suite.needs_proof = !one_in(4);
    if (one_in(2)) return command_job(suite, {.choice = choice});
    return command_job(suite, {.gpu_use = GpuUse::held, .devices = 2, .cuda = {13, 0}, .choice = choice});
  }

  Evidence good_evidence() const {
    Evidence good = job.needs->kernel ? answered()
                    : has_tests_      ? reporting({passing("a"), passing("b"), passing("c")})
                                      : exited();
    good.nccl = nccl_using("socket");
    good.place.gpus = {0, 1};
    if (!job.needs->kernel) good.used = using_gpus(good.place.gpus);
    good.metrics = {{"time", 1}};
    good.reports.results_matched = {0};
    if (job.suite->probe) good.probe = {"", {{"n", "1"}}};
    return good;
  }

  void add_test_fault(Evidence& part) {
    TestList::Builder tests;
    for (const char* name : some_tests) {
      if (!one_in(6))
        tests.add(one_in(3)   ? failing(name, any_of(some_causes))
                  : one_in(3) ? skipping(name)
                              : passing(name));
    }
    part.reports.tests = std::move(tests).finish();
    if (part.reports.tests.counts().failures() > 0 && !one_in(4)) part.end.exit_code = 1;
  }

  void add_worker_fault(WorkerEvidence& workers) {
    const std::array<std::function<void()>, 4> faults{
        [&] { workers.answers.front().kind = static_cast<protocol::Verdict::Kind>(random_() % 5); },
        [&] { workers.answers.front().checked_launches = 0; }, [&] { workers.identities.clear(); },
        [&] { workers.cuda = {12, 8}; }};
    any_of(faults)();
  }

  void add_witness_fault(Witnessed& used) {
    const std::array<std::function<void()>, 4> faults{[&] { used = {}; }, [&] { used = using_gpus({1}); },
                                                      [&] { used = using_gpus({0, 1}, {12, 8}); },
                                                      [&] { used.processes[{.other_gpus = {"GPU 2"}}] = 1; }};
    any_of(faults)();
  }

  void add_fault(Evidence& part) {
    if (!job.needs->kernel && one_in(5)) return add_witness_fault(part.used);
    if (has_tests_ && one_in(2)) return add_test_fault(part);
    if (job.needs->kernel && one_in(2)) return add_worker_fault(part.workers);
    const std::vector<std::function<void()>> faults{
        [&] { part.end.kind = static_cast<TaskEnd::Kind>(random_() % 7); },
        [&] { part.end.exit_code = one_in(3) ? 127 : 1; },
        [&] {
          part.end.exit_code = 1;
          part.log_error = {.cause = any_of(some_causes), .is_echo = one_in(2), .is_known = true};
        },
        [&] { part.log_error = {.cause = Cause::nccl_transport, .is_known = true}; },
        [&] { part.nccl = one_in(2) ? NcclEvidence{} : NcclEvidence{.version = {2, 28}}; },
        [&] { part.nccl = one_in(2) ? nccl_using("shm") : nccl_using("socket", "tree"); },
        [&] { part.metrics = std::vector(random_() % 2, Metric{"time", 2}); },
        [&] { part.probe = one_in(2) ? std::nullopt : std::optional(ProbeEvidence{"", {{"n", "2"}}}); },
        [&] { part.reports.results_matched.clear(); },
        [&] { (one_in(2) ? part.reports.named_but_missing : part.reports.unreadable) = {"a.xml"}; },
        [&] { part.reports.runner_errors = {failing("import", any_of(some_causes))}; },
        [&] { part.reports.is_cut_short = true; },
        [&] { part.reports.no_test_line = "no tests ran"; },
        [&] { part.gpu_faults = {{}}; },
        [&] { part.cleanup_failure = "failed"; },
        [&] { part.errors = {"disk"}; },
        [&] { part.came_after_signal = true; }};
    any_of(faults)();
  }

  std::mt19937 random_;
  bool has_tests_ = false;

 public:
  Job job;
  verdict::Repetition repetition;
  std::vector<std::vector<Evidence>> evidence;
  std::vector<verdict::Attempt> attempts;
};

// The rest of this file says what a pass needs without the help of the code under test.

bool has_used_its_gpus(const Job& job, const Evidence& part) {
  if (job.needs->kernel || job.needs->gpu_use != GpuUse::held) return true;
  std::set<int> used;
  for (const auto& [process, count] : part.used.processes) {
    if (!process.other_gpus.empty() || process.libraries.begin()->version != Version{13}) return false;
    used.insert(process.gpus.begin(), process.gpus.end());
  }
  // A known crash may come before the first context.
  const bool owes_none = !job.suite->needs_proof || part.end.kind != TaskEnd::Kind::exited ||
                         (part.end.exit_code != 0 && part.reports.tests.counts().failures() == 0);
  return used.size() == 2 || owes_none;
}

// NCCL ran on this node and did nothing else, and some node shows what it did.
bool has_run_as_named(const Job& job, const Evidence& part, const std::vector<Evidence>& parts) {
  const auto shows_ring = [](const Evidence& one) {
    return !one.nccl.calls.empty() && one.nccl.calls.begin()->algorithm == "ring";
  };
  const auto shows_sockets = [](const Evidence& one) {
    return !one.nccl.routes.empty() && one.nccl.routes.begin()->name == "socket";
  };
  const bool used_ring = part.nccl.calls.empty() ? std::ranges::any_of(parts, shows_ring) : shows_ring(part);
  const bool used_sockets = part.nccl.routes.empty()
                                ? !part.nccl.version.empty() && std::ranges::any_of(parts, shows_sockets)
                                : shows_sockets(part);
  const TestReports& reports = part.reports;
  const TestCounts counts = reports.tests.counts();
  const bool skipped_work = job.suite->failed_tests_skip_work && part.end.kind == TaskEnd::Kind::exited &&
                            part.end.exit_code != 0 && counts.failures() > 0;
  return (!job.needs->choice.names_anything() || (used_ring && used_sockets)) &&
         (part.probe ? part.probe->facts.at("n") == "1" : !job.suite->probe) &&
         (reports.files > 0 ? counts.passed + counts.failures() > 0 : reports.no_test_line.empty()) &&
         reports.named_but_missing.empty() && reports.unreadable.empty() && reports.runner_errors.empty() &&
         !reports.is_cut_short && part.cleanup_failure.empty() && part.errors.empty() &&
         !part.came_after_signal && !skipped_work && has_used_its_gpus(job, part);
}

bool is_flawless(const Job& job, const std::vector<Evidence>& parts) {
  const auto has_passed = [&](const Evidence& part) {
    if (!job.needs->kernel)
      return part.end.kind == TaskEnd::Kind::exited && part.end.exit_code == 0 &&
             part.reports.tests.counts().failed == 0;
    const protocol::Verdict& answer = part.workers.answers.front();
    return part.end.kind == TaskEnd::Kind::answered && answer.kind == protocol::Verdict::Kind::passed &&
           answer.checked_launches > 0 && !part.workers.identities.empty() &&
           part.workers.cuda == Version{13};
  };
  std::set<std::string> passed;
  std::set<double> times;
  for (const Evidence& part : parts) {
    if (!has_passed(part) || !part.gpu_faults.empty() || !has_run_as_named(job, part, parts)) return false;
    part.reports.tests.for_each([&](const TestCase& test) {
      if (test.result == TestCase::Result::passed) passed.insert(test.name);
    });
    for (const Metric& metric : part.metrics) times.insert(metric.value);
  }
  const auto has_report = [](const Evidence& part) { return !part.reports.results_matched.empty(); };
  return (job.suite->requirements.empty() || times == std::set{1.0}) &&
         (job.suite->test_requirements.empty() || passed.size() >= 2) &&
         (job.suite->results.empty() || std::ranges::any_of(parts, has_report));
}

// Tests that failed, and that neither a later pass nor, if allowed, a rule for them accounts for.
std::set<std::string> unaccounted_failures(const RandomCell& cell, bool rules_count) {
  std::set<std::string> failed;
  for (const std::vector<Evidence>& parts : cell.evidence) {
    for (const Evidence& part : parts) {
      part.reports.tests.for_each([&](const TestCase& test) {
        if (test.result == TestCase::Result::passed && cell.repetition.repeat == 1) failed.erase(test.name);
      });
    }
    for (const Evidence& part : parts) {
      part.reports.tests.for_each_failure([&](const TestCase& test) {
        const auto describes = [&](const Expectation& rule) {
          return rule.cause.value_or(test.diagnosis->cause) == test.diagnosis->cause &&
                 (rule.test.empty() ? rule.cause.value_or(Cause::test_failure) != Cause::test_failure
                                    : rule.test == "*" || rule.test == test.id());
        };
        if (!rules_count || std::ranges::none_of(cell.job.suite->expectations, describes))
          failed.insert(test.name);
      });
    }
  }
  return failed;
}

TEST(RandomCells, NoPassLacksItsProof) {
  std::map<Status, int> seen;
  for (unsigned seed = 0; seed < 3 * random_cases; ++seed) {
    const RandomCell cell(seed);
    const Outcome outcome = cell.judged();
    const Status status = outcome.status;
    SCOPED_TRACE(gist_of(outcome) + ": " + outcome.reason);
    ++seen[status];
    const auto is_good = [&](const std::vector<Evidence>& parts) { return is_flawless(cell.job, parts); };
    const bool all_are_good = std::ranges::all_of(cell.evidence, is_good);
    ASSERT_TRUE(status == Status::passed ? all_are_good : status == Status::xpassed || !all_are_good) << seed;
    ASSERT_TRUE(status != Status::flaky || is_good(cell.evidence.back())) << seed;
    if (status != Status::flaky && status != Status::xfailed) continue;
    ASSERT_THAT(unaccounted_failures(cell, status == Status::xfailed), testing::IsEmpty()) << seed;

    // The last attempt of a known failure ran as named too, but for nodes that were stopped or could not
    // connect.
    const std::vector<Evidence>& parts = cell.evidence.back();
    if (std::ranges::count(parts, Cause::nccl_transport, [](auto& part) { return part.log_error.cause; }) > 0)
      continue;
    for (const Evidence& part : parts) {
      ASSERT_TRUE(part.end.kind == TaskEnd::Kind::stopped || has_run_as_named(cell.job, part, parts)) << seed;
    }
  }
  for (const std::string_view name : status_names) EXPECT_GE(seen[*parse_status(name)], 10) << name;
}

TEST(RandomCells, AddingAProblemNeverImprovesAStatus) {
  for (unsigned seed = 0; seed < random_cases; ++seed) {
    RandomCell cell(seed);
    for (int added = 0; added < 3; ++added) {
      const Status before = cell.judged().status;
      cell.any_of(cell.attempts).problems.push_back(cell.random_problem());
      const Status after = cell.judged().status;
      // `xpassed` is a pass that a rule objects to. The problem may be what the rule was waiting for.
      ASSERT_GE(verdict::severity(after),
                verdict::severity(before == Status::xpassed ? Status::xfailed : before))
          << seed << ": " << name_of(before) << " became " << name_of(after);
    }
  }
}

TEST(RandomCells, TheOrderOfPartsRulesAndProblemsNeverMatters) {
  for (unsigned seed = 0; seed < random_cases; ++seed) {
    RandomCell cell(seed);
    const std::string before = gist_of(cell.judged());
    Suite suite = *cell.job.suite;
    cell.shuffle(suite.expectations);
    cell.job.suite = std::make_shared<const Suite>(std::move(suite));
    // Rank 0 stays first where its log is the proof of the algorithm.
    for (std::vector<Evidence>& parts : cell.evidence)
      cell.shuffle(std::span(parts).subspan(cell.job.needs->choice.algorithm.empty() ? 0 : 1));
    cell.assess_again();
    for (verdict::Attempt& attempt : cell.attempts) cell.shuffle(attempt.problems);
    ASSERT_EQ(gist_of(cell.judged()), before) << seed;
  }
}

TEST(RandomCells, TheOrderOfChecksNeverMatters) {
  for (unsigned seed = 0; seed < random_cases; ++seed) {
    RandomCell cell(seed);
    const auto found_by = [&](const auto& checks) {
      verdict::Problems problems;
      for (const verdict::Check check : checks) check({cell.job, cell.evidence.front()}, problems);
      std::multiset<std::tuple<ProblemKind, std::optional<Cause>, std::string>> found;
      for (const Problem& problem : problems) found.emplace(problem.kind, problem.cause, problem.text);
      return found;
    };
    auto shuffled = verdict::part_checks;
    cell.shuffle(shuffled);
    ASSERT_TRUE(found_by(shuffled) == found_by(verdict::part_checks)) << seed;
  }
}

TEST(RandomCells, NoTextChangesAStatus) {
  for (unsigned seed = 0; seed < random_cases; ++seed) {
    RandomCell cell(seed);
    const std::string before = gist_of(cell.judged());
    for (std::vector<Evidence>& parts : cell.evidence) {
      for (Evidence& part : parts)
        part.end.text = part.log_tail = part.log_error.detail = part.log_error.evidence =
            cell.any_of(problem_kind_names);
    }
    cell.assess_again();
    ASSERT_EQ(gist_of(cell.judged()), before) << seed;
  }
}

}  // namespace
}  // namespace gauntlet::test
