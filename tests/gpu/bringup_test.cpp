#include <set>

#include "gpu/gpu_project.hpp"

namespace gauntlet::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Bringup : public OnGpu {
 protected:
  int capability() const { return std::stoi(node["gpus"][0]["arch"].get<std::string>().substr(3)); }

  std::set<std::string> metric_names(const std::string& part_of_id) const {
    std::set<std::string> names;
    for (const Json& metric : cell(part_of_id).value("metrics", Json::array())) {
      EXPECT_GT(metric["value"], 0) << metric;
      names.insert(metric["name"].get<std::string>());
    }
    return names;
  }
};

const std::string every_bringup_kernel = R"(
x-graphs: &graphs [none, capture, update]
sizes: [1, 100004]  # the least there is, and one that fills no whole block or tile
iterations: 3
timeout: 60s
matrix:
  - {kernel: [memory_bandwidth, memory_test, host_transfer, peer_transfer, launch_latency, features], graph: *graphs}
  - {kernel: gemm, dtype: [fp32, tf32, fp16, bf16, fp8], graph: *graphs}
)";

TEST_F(Bringup, EveryKernelPassesInEveryGraphMode) {
  ASSERT_THAT(run(every_bringup_kernel, "--share-gpus"), Exits(0));
  const int missing_types = capability() >= 89 ? 0 : capability() >= 80 ? 1 : 3;
  EXPECT_EQ(report()["summary"]["passed"], 33 - 3 * missing_types);
  EXPECT_THAT(metric_names("none,kernel=memory_bandwidth"),
              ElementsAre("copy_bandwidth", "copy_bandwidth_of_nominal", "read_bandwidth",
                          "read_bandwidth_of_nominal", "write_bandwidth", "write_bandwidth_of_nominal"));
  EXPECT_THAT(metric_names("none,kernel=memory_test"), ElementsAre("memory_test_bandwidth"));
  EXPECT_THAT(metric_names("none,kernel=host_transfer"),
              ElementsAre("device_to_host", "device_to_host_of_nominal", "host_bidirectional",
                          "host_to_device", "host_to_device_of_nominal"));
  EXPECT_THAT(metric_names("none,kernel=launch_latency"), ElementsAre("launch_latency"));
  EXPECT_THAT(metric_names("fp32,graph=none"), ElementsAre("gemm_rate"));
  EXPECT_THAT(metric_names("none,kernel=peer_transfer"), ElementsAre("peer_latency")) << "the GPU is shared";
}

TEST_F(Bringup, APlantedBitIsFoundWithItsAddress) {
  ASSERT_THAT(run("matrix: {kernel: fault_memory_flip, graph: [none, capture, update]}"), Exits(1));
  for (const Json& one : report().at("cells").get<std::vector<Json>>()) {
    const Json& seen = one["observed"];
    EXPECT_EQ(one["cause"], "wrong-result");
    EXPECT_THAT(one["reason"], HasSubstr("address " + seen["planted_at"].get<std::string>() + " "));
    EXPECT_THAT(one["reason"], HasSubstr("; 1 wrong, with flipped bits 0x1,"));
    EXPECT_GT(std::stod(seen["tested_bytes"].get<std::string>()),
              0.95 * std::stod(seen["free_bytes"].get<std::string>()));
  }
}

TEST_F(Bringup, FeaturesAreThoseOfTheTarget) {
  if (capability() < 90) GTEST_SKIP() << "no TMA";
  ASSERT_THAT(run(R"(
suites:
  native: {matrix: {kernel: features}}
  one: {matrix: {kernel: features, feature: tma}}
  older: {matrix: {kernel: features, arch: compute_80}}
  lacking: {matrix: {kernel: features, arch: compute_80, feature: [tma, mma]}})"),
              Exits(0));
  const std::string of_ampere = "atomics+warp+shared_memory+cooperative_launch+mma+async_copy";
  EXPECT_EQ(cell("native[")["observed"]["features"], of_ampere + "+clusters+tma");
  EXPECT_EQ(cell("one[")["observed"]["features"], "tma");
  EXPECT_EQ(cell("older[")["observed"]["features"], of_ampere);
  EXPECT_EQ(cell("compute_80,feature=tma")["status"], "unsupported");
}

TEST_F(Bringup, ADurationKeepsChecking) {
  ASSERT_THAT(run(R"(
matrix:
  - {kernel: [memory_test, gemm, peer_transfer]}
  - {kernel: all_reduce, devices: 3, transport: socket, algorithm: tree, protocol: ll, graph: capture}
sizes: 64KiB
duration: 3s
timeout: 30s)",
                  "--share-gpus"),
              Exits(0));
  for (const Json& one : report().at("cells").get<std::vector<Json>>()) {
    const int rounds = std::stoi(one["observed"]["rounds"].get<std::string>());
    EXPECT_GE(one["seconds"], 3) << one["id"];
    EXPECT_GT(rounds, 1) << one["id"];
    EXPECT_GE(one["checked_launches"], rounds) << one["id"];
  }
}

class Memcheck : public Bringup {
 protected:
  void SetUp() override {
    Bringup::SetUp();
    if (!has_program("compute-sanitizer")) GTEST_SKIP() << "no compute-sanitizer";
    environment.set("GAUNTLET_WORKER_WRAPPER", wrapper_);
  }

  void expect_clean(const std::string& matrix) {
    ASSERT_THAT(run(matrix, "--share-gpus"), Exits(0));
    for (const Json& one : report().at("cells").get<std::vector<Json>>()) {
      if (one["status"] == "unsupported") continue;
      EXPECT_EQ(one["settings"]["GAUNTLET_WORKER_WRAPPER"], wrapper_);
      EXPECT_THAT(log_of(one["id"]), Not(testing::ContainsRegex("========= [^C]"))) << "more than its banner";
    }
  }

 private:
  // NCCL and cuBLASLt try calls that may fail, which are no memory errors.
  std::string wrapper_ = "compute-sanitizer --tool memcheck --report-api-errors no";
};

TEST_F(Memcheck, SeesAnIllegalAddress) {
  ASSERT_THAT(run("matrix: {kernel: fault_illegal_address}\ntimeout: 60s"), Exits(1));
  EXPECT_THAT(log_of("fault"), HasSubstr("========= Invalid __global__"));
}

TEST_F(Memcheck, IsCleanOnTheBringupKernels) {
  expect_clean(every_bringup_kernel);
}

TEST_F(Memcheck, IsCleanOnTheCollectives) {
  expect_clean(R"(
matrix:
  - {kernel: compile, devices: 1}
  - kernel: [all_reduce, all_gather, reduce_scatter, broadcast, reduce, all_to_all, gather, scatter, send_recv]
    devices: 2
    graph: [none, staged]
sizes: 10004
timeout: 60s)");
}

}  // namespace
}  // namespace gauntlet::test
