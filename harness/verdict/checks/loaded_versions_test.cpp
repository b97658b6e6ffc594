#include "verdict/test_evidence.hpp"

namespace gauntlet::test {
namespace {

using Linking = LoadedLibrary::Linking;

// Each of these lists is what one process loaded. Gives the status, and the version that is observed.
std::string judged_with(const std::vector<std::set<LoadedLibrary>>& processes, const std::string& name,
                        const Suite& suite = {}, const std::optional<ProbeEvidence>& probe = {}) {
  const Job job =
      command_job(suite, {.gpu_use = GpuUse::held, .devices = 1, .cuda = {12, 8}, .nccl = {2, 27}});
  Evidence evidence = exited();
  evidence.probe = probe;
  for (const auto& libraries : processes) ++evidence.used.processes[{.gpus = {0}, .libraries = libraries}];
  const std::array attempts{verdict::assess(job, {&evidence, 1})};
  const Outcome outcome = verdict::judge(job, attempts, {});
  return gist_of(outcome) + " " + (outcome.declared.contains(name) ? "declared" : outcome.observed.at(name));
}

TEST(LoadedVersions, APackageOfAnotherMinorVersionLeavesAnInstalledToolkitUnconfirmed) {
  const LoadedLibrary package{"cuda", {12, 6}, "package.so", Linking::in_package};
  const LoadedLibrary runtime{"cuda", {12, 8}, "libcudart.so"};
  EXPECT_EQ(judged_with({{package}}, "cuda"), "passed declared");
  EXPECT_EQ(judged_with({{package}, {runtime}}, "cuda"), "passed declared");
  EXPECT_EQ(judged_with({{package}}, "cuda", {}, ProbeEvidence{"", {{"cuda", "12.8"}}}), "passed declared");
  EXPECT_EQ(judged_with({{package, runtime}}, "cuda"), "passed 12.8");
  EXPECT_EQ(judged_with({{package}}, "cuda", {.bundled_toolkit = true}), "error 12.6");
  EXPECT_EQ(judged_with({{{"cuda", {13, 0}, "package.so", Linking::in_package}}}, "cuda"), "error 13.0");
}

TEST(LoadedVersions, TheCommandOverrulesItsProbe) {
  EXPECT_EQ(judged_with({{{"cuda", {12, 6}}}}, "cuda", {}, ProbeEvidence{"", {{"cuda", "12.8"}}}),
            "error 12.6");
  EXPECT_EQ(judged_with({{}}, "cuda", {}, ProbeEvidence{"", {{"cuda", "12.8"}}}), "passed 12.8");
}

TEST(LoadedVersions, EachProcessMustShowItsOwn) {
  const LoadedLibrary own{"cuda", {12, 8}, "program", Linking::in_program};
  EXPECT_EQ(judged_with({{own}, {}}, "cuda"), "passed declared");
  EXPECT_EQ(judged_with({{own, {"cuda", {12, 6}}}}, "cuda"), "passed declared");
  EXPECT_EQ(judged_with({{own}, {{"cuda", {12, 6}}}, {}}, "cuda"), "error 12.6+12.8");
}

TEST(LoadedVersions, NoRuleExcusesWhatANodeDidBeforeItWasStopped) {
  const Job job =
      command_job({.expectations = {{}}}, {.gpu_use = GpuUse::held, .devices = 2, .cuda = {12, 8}});
  const auto beside_a_failure = [&](const Witnessed& used) {
    std::array parts{exited(1), ended(TaskEnd::Kind::stopped)};
    parts[1].used = used;
    return verdict::judge(job, std::array{verdict::assess(job, parts)}, {}).status;
  };
  EXPECT_EQ(beside_a_failure(using_gpus({0}, {12, 8})), Status::xfailed);
  EXPECT_EQ(beside_a_failure(using_gpus({0}, {12, 6})), Status::error);
  EXPECT_EQ(beside_a_failure({.processes = {{{.other_gpus = {"GPU 7"}}, 1}}}), Status::error);
}

TEST(LoadedVersions, NodesKeepWhatTheirProbesPrintedWhole) {
  std::array parts{exited(), exited(), exited()};
  parts[0].probe = parts[2].probe = {"", {{"torch", "2.7.0+cu128"}}};
  parts[1].probe = {"", {{"torch", "2.7.1+cu128"}}};
  EXPECT_EQ(verdict::assess(command_job(), parts).facts.observed["torch"], "2.7.0+cu128+2.7.1+cu128");
}

TEST(LoadedVersions, AProgramThatCouldNotBeReadLeavesDoubt) {
  EXPECT_EQ(judged_with({{{"cuda", {}, "gone", Linking::in_program}}, {{"cuda", {12, 8}}}}, "cuda"),
            "passed declared");
}

TEST(LoadedVersions, APreloadedNcclProvesNothingAndHidesAWheelsOwn) {
  const LoadedLibrary preloaded{"nccl", {2, 27, 5}, "libnccl.so.2", Linking::preloaded};
  const LoadedLibrary wheels{"nccl", {2, 28, 9}, "wheel/libnccl.so.2"};
  EXPECT_EQ(judged_with({{preloaded}}, "nccl"), "passed declared");
  EXPECT_EQ(judged_with({{preloaded, wheels}}, "nccl"), "passed declared");
  EXPECT_EQ(judged_with({{wheels}}, "nccl"), "error 2.28.9");
}

}  // namespace
}  // namespace gauntlet::test
