#include <gmock/gmock.h>

#include "node/collect/nccl_proof.hpp"
#include "node/command/probe.hpp"
#include "node/discover/hardware.hpp"
#include "node/health/health.hpp"
#include "node/tests/junit_file.hpp"

namespace gauntlet::node {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(GrantedGpus, AreTheUnionOfWhatTheRanksMaySee) {
  const auto indices = [](const std::vector<Grant>& grants) {
    std::vector<int> granted;
    for (const Gpu& gpu :
         granted_gpus({{.index = 0}, {.index = 1}, {.index = 2, .uuid = "GPU-ab12"}, {.index = 3}}, grants)) {
      granted.push_back(gpu.index);
    }
    return granted;
  };
  EXPECT_THAT(indices({{{}, "3, 1"}, {{}, "GPU-ab,1"}}), ElementsAre(1, 2, 3));
  EXPECT_THAT(indices({{{}, "1,-1,0"}}), ElementsAre(1));
  EXPECT_THAT(indices({{{}, ""}}), ElementsAre());
  EXPECT_THAT(indices({{{}, "0"}, {}}), ElementsAre(0, 1, 2, 3));
}

Outcome proved(const NcclChoice& choice, const std::string& log, int parts = 1) {
  diagnose::NcclEvidence evidence;
  diagnose::read_nccl_log(log, evidence);
  Outcome outcome{.status = Status::passed};
  apply_nccl_proof(
      evidence,
      {.job = std::make_shared<const Job>(Job{.needs = Needs{.choice = choice}}), .part_count = parts},
      outcome);
  return outcome;
}

TEST(NcclProof, IsNotTheNetworkThatNcclCouldUse) {
  const Outcome outcome = proved(
      {"socket"}, "h:1:1 [0] NCCL INFO NCCL version 2.28.9\nh:1:1 [0] NCCL INFO Using network Socket\n");
  EXPECT_EQ(outcome.cause, Cause::nccl_transport);
}

TEST(NcclProof, ReadsTheNumbersOfOlderVersions) {
  const Outcome outcome = proved({.algorithm = "tree", .protocol = "simple"},
                                 "h:1:1 [0] NCCL INFO 4096 Bytes -> Algo 0 proto 2 time 7.5\n");
  EXPECT_EQ(outcome.status, Status::passed);
  EXPECT_EQ(outcome.observed.at("algorithm"), "tree");
}

TEST(NcclProof, TellsLinksWithinNodesFromThoseBetween) {
  const std::string log =
      "h:1:1 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/IB [RO]; OOB eth0:192.0.2.1<0>\n"
      "h:1:1 [0] NCCL INFO Channel 00/0 : 0[0] -> 1[1] via P2P/CUMEM/read\n"
      "h:1:1 [0] NCCL INFO Channel 00/0 : 7[7] -> 8[0] [send] via NET/IBext_v8/0/GDRDMA\n";
  const Outcome mixed = proved({"p2p", "ib"}, log, 2);
  EXPECT_EQ(mixed.status, Status::passed);
  EXPECT_EQ(mixed.observed.at("nics"), "mlx5_0+mlx5_1");
  EXPECT_EQ(mixed.observed.at("gpu_direct"), "yes");
  EXPECT_EQ(proved({.network = "socket"}, log, 2).cause, Cause::nccl_transport);
  EXPECT_EQ(proved({"ib"}, log, 2).cause, Cause::nccl_transport);
  EXPECT_EQ(proved({"p2p"}, log, 1).cause, Cause::nccl_transport);
}

Outcome after_reading(const HealthReading& reading, Outcome outcome = {.status = Status::passed}) {
  outcome.places.emplace_back("node").gpus = {3};
  apply_health(3, {.uncorrectable_ecc_errors = 1}, reading, outcome);
  return outcome;
}

TEST(Health, FailsEvenAPassForAHardwareEventButNotForAnApplicationsXid) {
  EXPECT_EQ(after_reading({.xids = {13, 31, 43}, .uncorrectable_ecc_errors = 1}).status, Status::passed);
  EXPECT_EQ(after_reading({.xids = {31, 79}}).reason, "GPU 3 reported Xid 79");
  EXPECT_EQ(after_reading({.uncorrectable_ecc_errors = 3}).reason,
            "GPU 3 reported 2 uncorrectable ECC errors");
  EXPECT_EQ(after_reading({.is_lost = true}).cause, Cause::hardware_fault);
}

TEST(Health, RecordsANarrowLinkThrottlingAndTheShareOfTheNominalRate) {
  const Outcome outcome = after_reading(
      {.throttle_reasons = 0x41, .pcie_width = 8, .pcie_full_width = 16, .nominal_pcie_gb_per_second = 64},
      {.status = Status::passed, .metrics = {{"host_to_device", 16, "GB/s"}}});
  EXPECT_EQ(outcome.observed.at("pcie"), "x8 of x16");
  EXPECT_EQ(outcome.observed.at("throttled_by"), "overheating");
  EXPECT_EQ(outcome.metrics.at(1).name, "host_to_device_of_nominal");
  EXPECT_EQ(outcome.metrics.at(1).value, 25);
}

TEST(Probe, MustConfirmWhatTheCellNames) {
  const Job job{make_cell("s", {scalar_axis("cuda", "cu128"), scalar_axis("python", "3.1")}),
                std::make_shared<const Suite>(Suite{.bundled_toolkit = true}), Needs{.cuda = {12, 8}}};
  const auto shortfall = [&](const char* output) {
    Outcome outcome;
    return take_probe_output(output, job, outcome);
  };
  EXPECT_EQ(shortfall("a warning with x=1 in it\ncuda=12.8.1 python=3.1.4\r\n"), "");
  EXPECT_EQ(shortfall("cuda=cu128 python=3.1.0rc1"), "");
  EXPECT_THAT(shortfall("cuda=12.6"), HasSubstr("found cuda=12.6 where the cell names cu128"));
  EXPECT_THAT(shortfall("cuda=None"), HasSubstr("cuda=None"));
  EXPECT_THAT(shortfall("cuda=12.8\npython=3.12"), HasSubstr("python=3.12"));
  EXPECT_THAT(shortfall("python=3.1"), HasSubstr("no cuda="));
}

TEST(JunitFiles, ShowFailuresThatNoTestCaseHas) {
  const auto cases = read_junit(
      R"(<testsuites><testsuite errors="1"><testcase name="a"/></testsuite></testsuites>)", "r.xml");
  EXPECT_TRUE(cases.value().back().is_failure());
}

TEST(JunitFiles, ShowAFailureInEachDialect) {
  for (const char* xml : {R"(<testsuite><testcase name="a" status="FAILED"/></testsuite>)",
                          R"(<testsuite><error message="set-up"/><testcase name="a"/></testsuite>)",
                          R"(<j:testsuite><j:testcase name="a"><j:failure/></j:testcase></j:testsuite>)"})
    EXPECT_TRUE(read_junit(xml, "r.xml").value().back().is_failure()) << xml;
}

TEST(JunitFiles, AreToldFromOtherXmlAndMustBeWhole) {
  EXPECT_FALSE(read_junit("<coverage><unclosed>", "coverage.xml"));
  EXPECT_THROW(read_junit("<testsuite><testcase name='a'/>", "r.xml"), std::runtime_error);
  EXPECT_THROW(read_junit("<?xml version='1.0'?><testsu", "r.xml"), std::runtime_error);
  EXPECT_THROW(read_junit("", "r.xml"), std::runtime_error);
}

}  // namespace
}  // namespace gauntlet::node
