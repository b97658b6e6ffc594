#include "support/project.hpp"

namespace gauntlet::test {
namespace {

using testing::HasSubstr;

class DurationShards : public Project {
 protected:
  // In long.json, the cell n=1 took longer than the five others together.
  void SetUp() override {
    ASSERT_THAT(run("{matrix: {n: [1, 2, 3, 4, 5, 6]}, run: 'test ! -e broken'}"), Exits(0));
    Json earlier = report();
    for (Json& one : earlier["cells"])
      one["seconds"] = one["id"].get<std::string>().ends_with("n=1]") ? 100 : 1;
    write("long.json", earlier.dump());
  }

  Result shard(int index, const std::string& options) const {
    const std::string number = std::to_string(index);
    return shell("gauntlet run matrix.yaml --shard " + number + "/2 --out shard-" + number + " " + options);
  }
};

TEST_F(DurationShards, AreBalancedAndMergeIntoTheWhole) {
  EXPECT_THAT(shard(1, "--durations long.json"), ExitsSaying(0, "1 passed"));
  EXPECT_THAT(shard(2, "--durations long.json"), ExitsSaying(0, "5 passed"));
  EXPECT_EQ(json_of("gauntlet report shard-1 shard-2 --format json")["summary"], Json({{"passed", 6}}));
  for (const std::string command : {"expand", "plan"}) {
    const Result listed =
        shell("gauntlet " + command + " matrix.yaml --shard 1/2 --durations long.json --durations shard-2");
    EXPECT_THAT(listed, Exits(0));
    EXPECT_THAT(listed.output, HasSubstr("1 cell"));
  }
}

TEST_F(DurationShards, CutDifferentlyLeaveAGapThatAMergeShows) {
  shard(1, "--durations long.json");
  shard(2, "");
  const Json merged = json_of("gauntlet report shard-1 shard-2 --format json || true");
  EXPECT_GE(merged["summary"].value("cancelled", 0), 2);
  EXPECT_THAT(merged["run"]["notes"].dump(), HasSubstr("different --durations"));
}

TEST_F(DurationShards, ResumeOnlyWithTheSameDurations) {
  shard(1, "--durations long.json");
  EXPECT_THAT(shard(1, "--resume"), ExitsSaying(2, "--durations"));
  EXPECT_THAT(shard(1, "--resume --durations results"), ExitsSaying(2, "--durations"));
  EXPECT_THAT(shard(1, "--resume --durations long.json"), Exits(0));
}

TEST_F(DurationShards, ReproduceWithoutTheDurations) {
  write("broken", "");
  EXPECT_THAT(shard(1, "--durations long.json"), Exits(1));
  const std::string command = report("shard-1")["cells"][0]["reproduce"];
  EXPECT_THAT(shell("rm long.json; " + command), ExitsSaying(1, "1 failed"));
}

TEST_F(DurationShards, RefuseDurationsThatAreMissingOrOfNoUse) {
  EXPECT_THAT(shard(1, "--durations nowhere"), ExitsSaying(2, "no results in nowhere"));
  EXPECT_THAT(shell("gauntlet run matrix.yaml --durations long.json"), ExitsSaying(2, "--shard"));
}

}  // namespace
}  // namespace gauntlet::test
