#include "matrix/checks/existence_checks.hpp"

#include <fmt/format.h>

#include "compat/impossibility.hpp"
#include "matrix/test_helpers.hpp"

namespace gauntlet::test {
namespace {

// On a cluster whose compiler knows sm_121 under any version, and whose GPUs can't run sm_75.
std::string existence_error(const std::string& yaml, bool share_gpus = false) {
  const auto why_unsupported = [&](const Job& job) -> std::optional<std::string> {
    const int capability = job.needs->arch.value_or(Target{}).capability;
    if (capability == 75) return "not here";
    const auto found = compat::find_impossibility(*job.needs, share_gpus, [&] { return capability == 121; });
    return found ? std::optional(found->why) : std::nullopt;
  };
  return error_of(
      [&] { matrix::check_some_cell_can_exist(parse(yaml).suites.at(0), share_gpus, why_unsupported); });
}

TEST(Existence, NeedsOneCellThatIsNotUnsupported) {
  for (const char* yaml : {"{run: a, matrix: {nodes: 2, devices: [1, 3]}}",
                           "{run: a, matrix: {nodes: 2, devices: [1, 2], exclude: [{devices: 2}]}}",
                           "{run: a, matrix: {include: [{nodes: 2, devices: 1}]}}",
                           "{run: a, matrix: {cuda: [12.4, 12.6], arch: [sm_120, sm_75]}}",
                           "{run: a, matrix: {n: 2, g: 1}, axes: {n: nodes, g: devices}}"})
    EXPECT_THAT(existence_error(yaml), testing::HasSubstr("every cell of suite 'm' is unsupported")) << yaml;
  for (const char* yaml : {"run: a", "{run: a, matrix: {nodes: 2, devices: [1, 3, 4]}}",
                           "{run: a, matrix: [{nodes: 2, devices: 1}, {nodes: 1}]}",
                           "{run: a, matrix: {nodes: 2, devices: 1, include: [{nodes: 1}]}}",
                           "{run: a, matrix: {cuda: 12.6, arch: [sm_120, sm_75, sm_121]}}",
                           "{each: pair, matrix: {kernel: peer_transfer, op: [max, sum]}}",
                           "{each: node_pair, matrix: {kernel: all_gather, network: ib, op: [max, sum]}}"})
    EXPECT_EQ(existence_error(yaml), "no error") << yaml;
}

TEST(Existence, DependsOnSharedGpus) {
  const std::string yaml = "matrix: {kernel: all_gather, algorithm: [tree, pat], devices: 2}";
  EXPECT_NE(existence_error(yaml), "no error");
  EXPECT_EQ(existence_error(yaml, true), "no error");
}

TEST(Existence, IsDecidedWithoutListingTheMatrix) {
  std::string axes;
  for (int axis = 0; axis < 60; ++axis) axes += fmt::format("a{}: [1, 2, 3], ", axis);
  EXPECT_NE(existence_error("{run: a, matrix: {" + axes + "nodes: 2, devices: [1, 3]}}"), "no error");
  EXPECT_EQ(existence_error("{run: a, matrix: {devices: [1, 2], " + axes + "nodes: 2}}"), "no error");
}

}  // namespace
}  // namespace gauntlet::test
