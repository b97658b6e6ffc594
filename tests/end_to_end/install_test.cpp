#include "model/text.hpp"
#include "support/project.hpp"

namespace gauntlet::test {
namespace {

class Installed : public Project {
 protected:
  const std::string build = shell_quote(build_folder().string());

  // What bash offers after these words, the last of which is being typed.
  std::string completions(const std::string& words) const {
    write("complete.bash", "source " + shell_quote((source_folder() / "scripts/completion.bash").string()) +
                               "\nCOMP_WORDS=(" + words + ") && COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n" +
                               R"(_gauntlet gauntlet "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}")" + "\n" +
                               R"(printf %s "${COMPREPLY[*]}")");
    return shell("bash complete.bash").output;
  }
};

TEST_F(Installed, RunsAfterItsPrefixHasMoved) {
  ASSERT_THAT(shell("cmake --install " + build + " --prefix first && mv first 'moved here'"), Exits(0));
  write("matrix.yaml", "matrix: {n: [1, 2]}\nrun: test $MATRIX_N = 1");
  EXPECT_THAT(shell(mpirun + "-np 2 'moved here/bin/gauntlet' run matrix.yaml"), Exits(1));
  EXPECT_EQ(report()["summary"], Json({{"passed", 1}, {"failed", 1}}));
  EXPECT_THAT(shell("cd moved* && bin/gauntlet expand share/gauntlet/matrices/reference.yaml"),
              ExitsSaying(0, "all_reduce"));
  EXPECT_THAT(shell("ls moved*/bin").output, "gauntlet\n");
}

TEST_F(Installed, ThePackagesHoldTheProgramAndTheSchemas) {
  if (!has_program("dpkg-shlibdeps")) GTEST_SKIP() << "needs dpkg-dev";
  ASSERT_THAT(shell("cpack -B \"$PWD\" --config " + build + "/CPackConfig.cmake"), Exits(0));
  EXPECT_THAT(shell("tar xf gauntlet-*.tar.gz && gauntlet-*/bin/gauntlet --version"),
              ExitsSaying(0, GAUNTLET_VERSION));
  EXPECT_THAT(shell("dpkg-deb --contents gauntlet_*.deb"), ExitsSaying(0, "schemas/matrix.schema.json"));
  EXPECT_THAT(shell("dpkg-deb --field gauntlet_*.deb Depends"), ExitsSaying(0, "mpi"));
}

TEST_F(Installed, BashCompletesCommandsOptionsAndChoices) {
  EXPECT_EQ(completions("gauntlet r"), "run report");
  EXPECT_EQ(completions("gauntlet run --sha"), "--shard --share-gpus");
  EXPECT_EQ(completions("gauntlet run --j"), "--jobs");
  EXPECT_EQ(completions("gauntlet report --format j"), "junit json");
  EXPECT_EQ(completions("gauntlet report --format = h"), "html");
  EXPECT_EQ(completions("gauntlet toolkit ''"), "install");
  EXPECT_EQ(completions("gauntlet run --out ''"), "");
}

}  // namespace
}  // namespace gauntlet::test
