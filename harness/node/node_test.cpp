#include "diagnose/logs/nccl_log.hpp"
#include "node/collect/test_cause.hpp"
#include "node/command/probe_facts.hpp"
#include "node/discover/hardware.hpp"
#include "node/health/health.hpp"
#include "verdict/test_evidence.hpp"

namespace gauntlet::node {
namespace {

using testing::ElementsAre;
using testing::Pair;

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

Outcome judged(const Job& job, const std::vector<Evidence>& parts) {
  return verdict::judge(job, std::vector{verdict::assess(job, parts)});
}

Outcome proved(const NcclChoice& choice, const std::string& log, int parts = 1) {
  Evidence evidence = test::exited();
  diagnose::read_nccl_log(log, evidence.nccl);
  return judged(test::command_job({}, {.choice = choice}), std::vector(parts, evidence));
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

Outcome after_reading(const HealthReading& reading, std::vector<Metric> metrics = {}) {
  Evidence evidence = test::exited();
  evidence.place.gpus = {3};
  evidence.metrics = std::move(metrics);
  record_health(3, {.uncorrectable_ecc_errors = 1}, reading, evidence);
  return judged(test::command_job(), {evidence});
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
      {{"host_to_device", 16, "GB/s"}});
  EXPECT_EQ(outcome.observed.at("pcie"), "x8 of x16");
  EXPECT_EQ(outcome.observed.at("throttled_by"), "overheating");
  EXPECT_EQ(outcome.metrics.at(1).name, "host_to_device_of_nominal");
  EXPECT_EQ(outcome.metrics.at(1).value, 25);
}

TEST(ProbeFacts, AreToldFromOtherLines) {
  EXPECT_THAT(probe_facts("a warning with x=1 in it\nCUDA=12.8.1 python=3.1.4\r\ngpu=NVIDIA H100"),
              ElementsAre(Pair("cuda", "12.8.1"), Pair("gpu", "NVIDIA H100"), Pair("python", "3.1.4")));
}

TEST(TestCause, ComesFromWhatHappenedAndNotFromTheTestsSource) {
  const std::string source = "def test():\n    raise_if(\"CUDA error: out of memory\")\n>   assert f()\n";
  const Diagnosis plain =
      diagnose_test({.message = "assert 0\n + where", .text = source + "E   assert 0"}, {});
  EXPECT_EQ(plain.cause, Cause::test_failure);
  EXPECT_EQ(diagnose_test({.text = source + "E   RuntimeError: CUDA error: device-side assert triggered"}, {})
                .cause,
            Cause::device_assert);
  EXPECT_EQ(diagnose_test({.text = "main.cu:9: CUDA error: out of memory"}, {}).cause, Cause::out_of_memory);
}

TEST(TestCause, IsNotAnErrorThatTheTestCaughtOrAskedFor) {
  const TestCase caught{.text =
                            "E   RuntimeError: CUDA out of memory\n\nDuring handling of the above exception, "
                            "another exception occurred:\n\nE   assert 3 == 4"};
  const TestCase asked{
      .message = "AssertionError: Regex pattern did not match.\n Regex: 'CUDA out of memory'",
      .text = "E    Regex: 'CUDA out of memory'\nE    Input: 'other'"};
  for (const TestCase& test : {caught, asked}) EXPECT_EQ(diagnose_test(test, {}).cause, Cause::test_failure);
}

}  // namespace
}  // namespace gauntlet::node
