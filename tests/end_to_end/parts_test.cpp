// A cell on several nodes, whose parts end differently.

#include "support/project.hpp"

namespace gauntlet::test {
namespace {

class Parts : public Project {
 protected:
  static std::string on_two_nodes(const std::string& first, const std::string& second) {
    return "matrix: {devices: 2, nodes: 2}\ncauses: [{pattern: MISMATCH, cause: wrong-result}]\n"
           "run: |\n  mkdir tried-$NODE_RANK 2> /dev/null || exit 0\n"
           "  if ((NODE_RANK == 0)); then " +
           first + "; else " + second + "; fi\n";
  }
};

TEST_F(Parts, AWrongResultOnAnyIsNotRetriedAway) {
  EXPECT_THAT(rehearse(on_two_nodes("exit 1", "echo MISMATCH; exit 1") + "retries: 1", "", 2),
              ExitsSaying(1, "failed (wrong-result)"));
}

TEST_F(Parts, AKnownFailureOnOneHidesNoOther) {
  EXPECT_THAT(rehearse(on_two_nodes("echo CUDA error: out of memory; exit 1",
                                    "echo CUDA error: an illegal memory access was encountered; exit 1") +
                           "expect: [{cause: out-of-memory}]",
                       "", 2),
              ExitsSaying(1, "failed (illegal-address)"));
}

TEST_F(Parts, AllTheirTestsAndFilesAreReported) {
  write("tests.xml", R"(<testsuite><testcase name="a"/></testsuite>)");
  ASSERT_THAT(
      rehearse(on_two_nodes("cp tests.xml $GAUNTLET_CELL_DIR", "cp tests.xml $GAUNTLET_CELL_DIR"), "", 2),
      Exits(0));
  EXPECT_EQ(cell("matrix")["tests"].size(), 2);
  EXPECT_EQ(cell("matrix")["artifacts"].size(), 2);
}

TEST_F(Parts, AFailureOnOneOutlivesTheLossOfTheOther) {
  environment.set("GAUNTLET_HEARTBEAT_TIMEOUT", "1.5");
  write("inventory.yaml", hopper_inventory(3));
  write("matrix.yaml", on_two_nodes("echo MISMATCH; exit 1", "kill -STOP $(cat rank.1)"));
  EXPECT_THAT(shell(mpirun + "-np 3 sh -c 'echo $$ > rank.$OMPI_COMM_WORLD_RANK; exec gauntlet run "
                             "matrix.yaml --inventory inventory.yaml'",
                    60),
              ExitsSaying(1, "failed (wrong-result)"));
}

TEST_F(Parts, ASetUpThatFailsWhereNoCellIsLeftIsStillTold) {
  EXPECT_THAT(
      rehearse("matrix: {n: [1, 2], devices: 1}\nrun: touch ran-$MATRIX_N\nsetup: test $GAUNTLET_NODE = "
               "node-0 || { until test -e ran-1 -a -e ran-2; do sleep 0.02; done; exit 7; }",
               "", 2),
      ExitsSaying(0, "exited with code 7 on node-1"));
}

}  // namespace
}  // namespace gauntlet::test
