#include "gpu/gpu_project.hpp"

namespace gauntlet::test {
namespace {

TEST_F(OnGpu, PyTorchDdpRunsUnderRingAndTreeWithProof) {
  if (shell("python3 -c 'import importlib.util as u; exit(not u.find_spec(\"torch\"))'").code != 0)
    GTEST_SKIP() << "no PyTorch";
  environment.set("SCRIPT", source_folder() / "tests/gpu/ddp.py");
  ASSERT_THAT(run(R"sh(
matrix: {devices: 2, transport: socket, algorithm: [ring, tree]}
timeout: 60s
run: python3 -m torch.distributed.run --nproc-per-node $GAUNTLET_LOCAL_RANKS --master-addr $MASTER_ADDR --master-port $MASTER_PORT "$SCRIPT")sh",
                  "--share-gpus"),
              Exits(0));
  for (const char* algorithm : {"ring", "tree"}) {
    EXPECT_EQ(cell(algorithm)["observed"]["algorithm"], algorithm);
    EXPECT_EQ(cell(algorithm)["observed"]["transport"], "socket");
  }
}

TEST_F(OnGpu, AStagedGraphSharedAcrossDevicesIsFoundAndNamed) {
  const std::string matrix = source_folder() / "matrices/examples/shared-staged-graph.yaml";
  EXPECT_THAT(shell("gauntlet run " + matrix + " --share-gpus"), ExitsSaying(1, "5 passed, 1 failed"));
  EXPECT_THAT(cell("devices=2,graph=staged,")["reason"],
              testing::HasSubstr("cudaGraphExecMemcpyNodeSetParams1D failed with cudaErrorInvalidValue"));
  const Json findings = report()["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["cause"], "graph-error");
  EXPECT_EQ(findings[0]["when"], Json::parse(R"({"graph": ["staged"], "devices": ["2"]})"));
}

}  // namespace
}  // namespace gauntlet::test
