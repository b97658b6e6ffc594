#include "gpu/gpu_project.hpp"

namespace gauntlet::test {
namespace {

// Two ranks under host names of their own are two nodes, to Gauntlet and to NCCL.
TEST_F(OnGpu, OneCommunicatorSpansTwoAgents) {
  if (shell("unshare --uts true").code != 0) GTEST_SKIP() << "may not set host names";
  write("matrix.yaml", R"(
matrix:
  - {kernel: [all_reduce, all_gather, all_to_all, fault_abort, broadcast], nodes: 2, devices: 2, network: socket, graph: capture}
  - {kernel: all_gather, nodes: 2, devices: 2, network: socket, algorithm: pat}
timeout: 20s)");
  write_script("host", "hostname host-$OMPI_COMM_WORLD_RANK && exec gauntlet run matrix.yaml");
  EXPECT_THAT(
      shell(
          "mpirun --oversubscribe --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo "
          "-np 2 unshare --uts ./host"),
      Exits(1));
  EXPECT_EQ(report()["summary"], Json({{"passed", 5}, {"failed", 1}}));
  EXPECT_EQ(cell("fault_abort")["cause"], "crash");
  const Json passed = cell("algorithm=pat");
  EXPECT_EQ(passed["observed"]["network"], "socket");
  EXPECT_EQ(passed["observed"]["nics"], "lo");
  EXPECT_EQ(passed["places"][0]["node"], "host-0");
  EXPECT_EQ(passed["places"][1]["node"], "host-1");
}

}  // namespace
}  // namespace gauntlet::test
