#include "results/compare.hpp"

#include "results/merge.hpp"
#include "results/storage/migration.hpp"
#include "results/test_records.hpp"

namespace gauntlet::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using enum results::Change::Kind;

std::vector<results::Change::Kind> kinds(const results::RunRecord& old_run, const results::RunRecord& new_run,
                                         double tolerance = 10) {
  std::vector<results::Change::Kind> found;
  std::ranges::transform(results::compare(old_run, new_run, tolerance).changes, std::back_inserter(found),
                         &results::Change::kind);
  return found;
}

std::vector<results::Change::Kind> kinds(Status then, Status now) {
  return kinds(run_of({result_of("a=1", then)}), run_of({result_of("a=1", now)}));
}

results::RunRecord measured(double value, const std::string& unit, double noise = 0,
                            const std::string& gpu = "H100") {
  results::RunRecord record = run_of({result_of("a=1")}, gpu);
  record.cells[0].outcome.metrics = {{"speed", value, unit, {}, noise}};
  return record;
}

TEST(Compare, TellsChangesOfStatusApart) {
  EXPECT_THAT(kinds(Status::passed, Status::failed), ElementsAre(newly_failing));
  EXPECT_THAT(kinds(Status::passed, Status::error), ElementsAre(newly_failing));
  EXPECT_THAT(kinds(Status::passed, Status::xfailed), ElementsAre(newly_failing));
  EXPECT_THAT(kinds(Status::unavailable, Status::failed), ElementsAre(newly_failing));
  EXPECT_THAT(kinds(Status::xfailed, Status::failed), ElementsAre(newly_failing));
  EXPECT_THAT(kinds(Status::failed, Status::xfailed), IsEmpty());
  EXPECT_THAT(kinds(Status::failed, Status::passed), ElementsAre(fixed));
  EXPECT_THAT(kinds(Status::xfailed, Status::xpassed), ElementsAre(fixed));
  EXPECT_THAT(kinds(Status::passed, Status::unsupported), ElementsAre(no_longer_tested));
  EXPECT_THAT(kinds(Status::failed, Status::cancelled), ElementsAre(no_longer_tested));
  EXPECT_THAT(kinds(Status::failed, Status::failed), IsEmpty());
  EXPECT_THAT(kinds(Status::unavailable, Status::passed), IsEmpty());
}

TEST(Compare, AFileThatAnOldVersionListedAsAFailedTestIsNoTestThatIsGone) {
  results::RunRecord then = run_of({result_of("a=1", Status::failed)});
  results::RunRecord now = then;
  then.cells[0].outcome.tests = {
      {.name = "test_b", .result = TestCase::Result::error, .message = "collection failure"}};
  results::migrate_result(then.info, then.cells[0]);
  now.cells[0].outcome.problems = {{ProblemKind::runner_failed}, {ProblemKind::no_test_ran}};
  EXPECT_THAT(kinds(then, now), IsEmpty());
}

TEST(Compare, PointsAtTheNewCellWhereThereIsOne) {
  const results::Comparison comparison =
      results::compare(run_of({result_of("a=1"), result_of("a=2")}),
                       run_of({result_of("a=3"), result_of("a=2", Status::failed)}));
  ASSERT_EQ(comparison.changes.size(), 2);
  EXPECT_EQ(comparison.changes[0].cell, 1);
  EXPECT_EQ(comparison.changes[1].cell, std::nullopt);
  EXPECT_EQ(comparison.changes[1].sentence, "s[a=1] was tested and is not in the new run");
}

TEST(Compare, LeavesOutTheCellsOfOtherShards) {
  results::RunRecord part = run_of({result_of("a=1")});
  part.other_shards = {result_of("a=2")};
  EXPECT_THAT(kinds(run_of({result_of("a=1"), result_of("a=2")}), part), IsEmpty());
}

TEST(Compare, SlowerIsBeyondBothToleranceAndNoise) {
  EXPECT_THAT(kinds(measured(100, "us"), measured(111, "us")), ElementsAre(slower));
  EXPECT_THAT(kinds(measured(100, "us"), measured(109, "us")), IsEmpty());
  EXPECT_THAT(kinds(measured(100, "us"), measured(109, "us"), 5), ElementsAre(slower));
  EXPECT_THAT(kinds(measured(100, "us", 10), measured(120, "us", 10)), IsEmpty());
  EXPECT_THAT(kinds(measured(100, "GB/s"), measured(80, "GB/s")), ElementsAre(slower));
  EXPECT_THAT(kinds(measured(100, "GB/s"), measured(200, "GB/s")), IsEmpty());
}

TEST(Compare, SpeedIsComparedOnlyOnLikeGpusThatWereNotShared) {
  const results::Comparison unlike = results::compare(measured(1, "us"), measured(9, "us", 0, "A100"));
  EXPECT_THAT(unlike.changes, IsEmpty());
  EXPECT_THAT(unlike.notes, ElementsAre(HasSubstr("not compared")));
  results::RunRecord then = measured(1, "us");
  results::RunRecord now = measured(9, "us");
  then.cells[0].outcome.shared_gpu = now.cells[0].outcome.shared_gpu = true;
  EXPECT_THAT(kinds(then, now), IsEmpty());
}

TEST(Compare, AWeakerPassIsNoLongerATest) {
  const results::RunRecord real = run_of({result_of("a=1")});
  results::RunRecord shared = real;
  shared.cells[0].outcome.shared_gpu = true;
  results::RunRecord rehearsed = real;
  rehearsed.info.inventory.declared = true;
  EXPECT_THAT(kinds(real, shared), ElementsAre(no_longer_tested));
  EXPECT_THAT(kinds(real, rehearsed), ElementsAre(no_longer_tested));
  EXPECT_THAT(kinds(measured(1, "us"), real), ElementsAre(no_longer_tested));
}

TEST(Compare, MergedRunsAreComparedHardwareByHardware) {
  const auto both = [](Status hopper, Status ampere) {
    return results::merge_runs(
        {run_of({result_of("a=1", hopper)}), run_of({result_of("a=1", ampere)}, "A100")});
  };
  EXPECT_THAT(kinds(both(Status::passed, Status::failed), both(Status::failed, Status::passed)),
              ElementsAre(newly_failing, fixed));
  EXPECT_THAT(kinds(both(Status::passed, Status::passed), run_of({result_of("a=1")})),
              ElementsAre(no_longer_tested));
}

TEST(Compare, OnlyLabelsThatVaryWithinARunKeepResultsApart) {
  const auto release = [](const std::string& version, Status debian, Status rhel) {
    std::vector runs{run_of({result_of("a=1", debian)}), run_of({result_of("a=1", rhel)})};
    runs[0].info.settings.labels = {{"os", "debian"}, {"version", version}};
    runs[1].info.settings.labels = {{"os", "rhel"}, {"version", version}};
    return results::merge_runs(runs);
  };
  const results::Comparison comparison = results::compare(release("1", Status::passed, Status::failed),
                                                          release("2", Status::failed, Status::failed));
  ASSERT_EQ(comparison.changes.size(), 1);
  EXPECT_THAT(comparison.changes[0].sentence,
              HasSubstr("s[a=1] with os=debian was passed and is now failed"));
}

std::vector<std::string> sentences(const results::RunRecord& old_run, const results::RunRecord& new_run) {
  std::vector<std::string> lines;
  for (const results::Change& change : results::compare(old_run, new_run).changes)
    lines.push_back(change.sentence + "|" + change.versions);
  return lines;
}

results::RunRecord with_cudnn(const std::string& version, Status status = Status::passed) {
  return run_of({having_seen({{"cudnn", version}, {"cuda", "13.0"}}, status)});
}

TEST(Compare, SaysWhichVersionsChangedBesideAChange) {
  const auto versions = [](const std::string& then, const std::string& now) {
    return results::compare(with_cudnn(then), with_cudnn(now, Status::failed)).changes.at(0).versions;
  };
  EXPECT_EQ(versions("9.8.0", "9.10.2"), "cuDNN went from 9.8.0 to 9.10.2");
  EXPECT_EQ(versions("9.8.0", "9.8.0+9.10.2"), "cuDNN went from 9.8.0 to 9.8.0+9.10.2");
  EXPECT_EQ(versions("9.1", "9.10"), "cuDNN went from 9.1 to 9.10");
  EXPECT_EQ(versions("9.8.0+9.10.2", "9.10.2+9.8.0"), "");
  EXPECT_EQ(versions("9.8.0", "9"), "");
  EXPECT_EQ(versions("9.8.0", ""), "");
  EXPECT_THAT(sentences(with_cudnn("9.8.0", Status::failed), with_cudnn("9.10.2")),
              ElementsAre("s[a=1] was failed (crash) and now passes|cuDNN went from 9.8.0 to 9.10.2"));
  EXPECT_THAT(kinds(with_cudnn("9.8.0"), with_cudnn("9.10.2")), IsEmpty());
}

TEST(Compare, MergedRunsAreComparedVersionByVersion) {
  const auto both = [](Status older, Status newer) {
    return results::merge_runs({with_cudnn("9.8.0", older), with_cudnn("9.10.2", newer)});
  };
  EXPECT_THAT(sentences(both(Status::passed, Status::failed), both(Status::failed, Status::passed)),
              ElementsAre("s[a=1] with cudnn=9.8.0 was passed and is now failed (crash): because failed|",
                          "s[a=1] with cudnn=9.10.2 was failed (crash) and now passes|"));
  EXPECT_THAT(kinds(both(Status::passed, Status::failed), both(Status::passed, Status::failed)), IsEmpty());
  EXPECT_THAT(kinds(with_cudnn("9.8.0"), both(Status::passed, Status::failed)), ElementsAre(newly_failing));
}

results::RunRecord with_both(const std::string& cudnn, const std::string& cublas, Status status) {
  return run_of({having_seen({{"cudnn", cudnn}, {"cublas", cublas}}, status)});
}

TEST(Compare, AnOldFailureWithOtherVersionsExcusesNoNewOne) {
  using enum Status;
  for (const Status first : {passed, xfailed}) {
    for (const char* second_cublas : {"12.8.4", "12.9.1"}) {
      const results::RunRecord old_run = results::merge_runs(
          {with_both("9.10.2", second_cublas, failed), with_both("9.8.0", "12.8.4", first)});
      for (const char* cudnn : {"9.8.0", "9.9.0", "9", ""}) {
        EXPECT_THAT(kinds(old_run, with_both(cudnn, "13.0.0", failed)), Contains(newly_failing)) << cudnn;
      }
      EXPECT_THAT(kinds(old_run, with_both("9.8.0", "12.9.1", failed)), Contains(newly_failing));
      EXPECT_THAT(kinds(old_run, with_both("9.10.2", second_cublas, failed)), Not(Contains(newly_failing)));
    }
  }
  const results::RunRecord old_run =
      results::merge_runs({with_both("9.8.0", "12.8.4", passed), with_both("9.10.2", "12.8.4", failed)});
  EXPECT_THAT(kinds(old_run, with_both("9.10.2", "12.9.1", failed)), Not(Contains(newly_failing)));
  EXPECT_THAT(
      kinds(results::merge_runs({with_cudnn("", failed), with_cudnn("9.8.0")}), with_cudnn("9.8.0", failed)),
      ElementsAre(newly_failing));
}

TEST(Compare, ATestIsNewlyFailingIfAnyOldResultThatMayBeItsOwnPassedIt) {
  const auto failing = [](const std::string& cudnn, const std::string& test) {
    results::RunRecord record = with_cudnn(cudnn, Status::failed);
    record.cells[0].outcome.tests = {{.name = test, .result = TestCase::Result::failed}};
    return record;
  };
  const results::RunRecord old_run = results::merge_runs({failing("9.8.0", "a"), failing("9.10.2", "b")});
  for (const char* test : {"a", "b"})
    EXPECT_THAT(kinds(old_run, failing("9.9.0", test)), Contains(newly_failing));
}

TEST(Compare, AFixNeedsEveryOldResultThatMayBeItsOwnToHaveFailed) {
  const auto after = [](Status older) {
    return kinds(results::merge_runs({with_cudnn("9.8.0", older), with_cudnn("9.10.2", Status::failed)}),
                 with_cudnn("9.9.0"));
  };
  EXPECT_THAT(after(Status::passed), Not(Contains(fixed)));
  EXPECT_THAT(after(Status::failed), Contains(fixed));
}

TEST(Compare, AVersionThatIsGoneAndNotReplacedIsNoLongerTested) {
  const results::RunRecord old_run = results::merge_runs({with_cudnn("9.8.0"), with_cudnn("9.10.2")});
  EXPECT_THAT(sentences(old_run, with_cudnn("9.8.0")),
              ElementsAre("s[a=1] with cudnn=9.10.2 was tested and is not in the new run|"));
  EXPECT_THAT(kinds(old_run, with_cudnn("")), ElementsAre(no_longer_tested, no_longer_tested));
  EXPECT_THAT(
      kinds(old_run, results::merge_runs({with_cudnn("9.8.0"), with_cudnn("9.10.2", Status::unavailable)})),
      ElementsAre(no_longer_tested));
  EXPECT_THAT(kinds(old_run, results::merge_runs({with_cudnn("9.8.0"), with_cudnn("9.11.0")})), IsEmpty());
}

TEST(Compare, AMergedRunIsNoChangeFromItself) {
  using enum Status;
  for (const Status first : {passed, failed, xfailed, error, unavailable, unsupported}) {
    for (const Status second : {passed, failed, xfailed, error, unavailable, unsupported}) {
      for (const char* version : {"9.8.0", "9.10.2", "9", "", "9.8.0+9.10.2"}) {
        const results::RunRecord run =
            results::merge_runs({with_cudnn("9.8.0", first), with_cudnn(version, second)});
        EXPECT_THAT(sentences(run, run), IsEmpty())
            << name_of(first) << ", " << version << " " << name_of(second);
      }
    }
  }
}

TEST(Compare, ACellThatOwesNoProofMustStillUseTheGpusThatItDid) {
  const auto using_gpus = [](int used, int present) {
    results::RunRecord record = run_of({result_of("a=1")});
    record.info.inventory.nodes[0].gpus.resize(present);
    record.cells[0].gpu_use = GpuUse::inherited;
    Outcome& outcome = record.cells[0].outcome;
    outcome.places = {{"node"}};
    outcome.observed["gpus_used"] = std::to_string(used);
    if (used == 0) outcome.observed.clear();
    return record;
  };
  EXPECT_THAT(sentences(using_gpus(1, 1), using_gpus(0, 1)),
              ElementsAre("s[a=1] used 1 GPU and now passes with none|"));
  EXPECT_THAT(sentences(using_gpus(4, 4), using_gpus(2, 4)),
              ElementsAre("s[a=1] used 4 GPUs and now passes with 2|"));
  EXPECT_THAT(kinds(using_gpus(4, 4), using_gpus(0, 0)), ElementsAre(no_longer_tested));
  EXPECT_THAT(kinds(using_gpus(4, 4), using_gpus(2, 2)), IsEmpty());
  EXPECT_THAT(kinds(using_gpus(0, 4), using_gpus(1, 4)), IsEmpty());
  EXPECT_THAT(kinds(run_of({having_seen({{"proof", "none"}, {"gpus_used", "1"}})}),
                    run_of({having_seen({{"proof", "none"}})})),
              ElementsAre(no_longer_tested));
}

TEST(Compare, APassThatLostItsProofIsNoLongerTested) {
  const results::RunRecord proved = run_of({having_seen({{"proof", "witness"}, {"cuda", "13.0"}})});
  const results::RunRecord waived = run_of({having_seen({{"proof", "none"}})});
  results::RunRecord declared = run_of({having_seen({{"proof", "nvml"}})});
  declared.cells[0].outcome.declared = {{"cuda", "13.0"}};
  EXPECT_THAT(kinds(proved, waived), ElementsAre(no_longer_tested));
  EXPECT_THAT(kinds(declared, waived), ElementsAre(no_longer_tested));
  EXPECT_THAT(sentences(proved, declared), ElementsAre("s[a=1] now passes without proof of its cuda|"));

  results::RunRecord without_the_key = run_of({result_of("a=1")});
  without_the_key.cells[0].outcome.observed.clear();
  EXPECT_THAT(kinds(without_the_key, waived), IsEmpty());
  EXPECT_THAT(kinds(without_the_key, declared), IsEmpty());
  EXPECT_THAT(kinds(without_the_key, without_the_key), IsEmpty());
  EXPECT_THAT(kinds(proved, without_the_key), ElementsAre(no_longer_tested));
  EXPECT_THAT(kinds(declared, declared), IsEmpty());
  EXPECT_THAT(kinds(waived, waived), IsEmpty());
}

}  // namespace
}  // namespace gauntlet::test
