#include "gpu/gpu_project.hpp"

namespace gauntlet::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST_F(OnGpu, EachCellRunsOnItsOwnToolkitAndNccl) {
  for (const char* cuda : {"12.6", "12.8", "13.0", "13.2"}) {
    if (!has("toolkits", cuda)) GTEST_SKIP() << "no CUDA " << cuda;
  }
  if (!has("nccl", "2.28") || !has("nccl", "2.30")) GTEST_SKIP() << "needs NCCL 2.28 and 2.30";
  ASSERT_THAT(run(R"(
matrix:
  cuda: [12.6, 12.8, 13.0, 13.2]
  nccl: [2.28, 2.30]
  graph: [none, capture, update, staged, staged_ex]
  kernel: all_reduce
  devices: 2
sizes: [1KiB, 1MiB]
timeout: 20s)",
                  "--share-gpus"),
              Exits(0));
  EXPECT_EQ(report()["summary"], Json({{"passed", 40}}));
  for (const Json& one : report().at("cells").get<std::vector<Json>>()) {
    EXPECT_EQ(one["observed"]["cuda"], one["axes"]["cuda"]);
    EXPECT_THAT(one["observed"]["nccl"], StartsWith(one["axes"]["nccl"].get<std::string>()));
    EXPECT_EQ(one["observed"]["code"], "sass");
  }
}

TEST_F(OnGpu, PtxRunsByJitOnlyWhereTheDriverIsAsNewAsTheToolkit) {
  if (!has("toolkits", "13.0") || !has("toolkits", "13.2") || node["driver_cuda"] != "13.0") {
    GTEST_SKIP() << "needs CUDA 13.0 and 13.2 on driver 580";
  }
  EXPECT_THAT(run("matrix: {cuda: [13.0, 13.2], arch: compute_80, kernel: all_reduce}"), Exits(3));
  EXPECT_EQ(cell("cuda=13.0")["status"], "passed");
  EXPECT_EQ(cell("cuda=13.0")["observed"]["code"], "jit");
  EXPECT_EQ(cell("cuda=13.0")["observed"]["arch"], "compute_80");
  EXPECT_EQ(cell("cuda=13.2")["status"], "unavailable");
  EXPECT_THAT(cell("cuda=13.2")["reason"], HasSubstr("PTX from CUDA 13.2 needs driver 595"));
}

TEST_F(OnGpu, TheDeviceConfirmsAnArchitectureSpecificTarget) {
  if (node["gpus"][0]["arch"] != "sm_90") GTEST_SKIP() << "needs an sm_90 GPU";
  EXPECT_THAT(run("matrix: {kernel: compile, devices: 1, gpu: sm_90, arch: [sm_90a, sm_80]}"), Exits(0));
  EXPECT_EQ(cell("arch=sm_90a")["observed"]["arch"], "sm_90a");
  EXPECT_EQ(cell("arch=sm_80")["status"], "unsupported");
}

}  // namespace
}  // namespace gauntlet::test
