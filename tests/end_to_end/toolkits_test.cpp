#include <fmt/format.h>

#include <set>

#include "compat/targets.hpp"
#include "support/project.hpp"

namespace gauntlet::test {
namespace {

using testing::HasSubstr;

// These use real compilers, and skip where the machine has none.
class Toolkits : public Project {
 protected:
  void SetUp() override {
    toolkits_ = json_of("gauntlet doctor --format json")["nodes"][0]["toolkits"].get<std::vector<Json>>();
    std::erase_if(toolkits_, [](const Json& toolkit) { return !toolkit.contains("nvcc"); });
    if (toolkits_.empty()) GTEST_SKIP() << "no CUDA toolkit";
  }

  const std::vector<Json>& toolkits() const { return toolkits_; }

  bool has(const std::string& version) const {
    return std::ranges::any_of(
        toolkits_, [&](const Json& one) { return one["version"].get<std::string>().starts_with(version); });
  }

  // A toolkit of a version that no machine has. It counts its compilations, and leaves them to a real one,
  // or to `instead`.
  void write_toolkit(const std::string& folder, const std::string& version,
                     const std::string& instead = "") const {
    write_script(folder + "/bin/nvcc", fmt::format(R"(case $1 in
  --version) echo 'Cuda compilation tools, release {0}, V{0}.1'; exit;;
  --list-gpu-code) printf 'sm_80\nsm_90\nsm_150\n'; exit;;
esac
echo "$*" >> {1}/compilations
{2}
exec {3} "$@")",
                                                   version, path().string(), instead,
                                                   toolkits_.front()["nvcc"].get<std::string>()));
  }

  int compilations(const std::string& of) const {
    return std::stoi(shell("cat compilations 2> /dev/null | grep -c " + of).output);
  }

 private:
  std::vector<Json> toolkits_;
};

// Writes a "worker" that says what it was built for, in no time.
const std::string quick_compiler = R"sh(
for word; do [[ $last == -o ]] && out=$word; [[ $word == -gencode* ]] && target=${word##*=}; [[ $word == */device.o ]] && device=$word; last=$word; done
if [[ $1 == -c || $3 == -c ]]; then echo "$target" > "$out"; exit; fi
printf '#!/bin/sh\nprintf "identity\\t12990\\t%s\\t0\\t0\\t0\\n"\n' "$(cat "$device")" > "$out"; chmod +x "$out"; exit)sh";

TEST_F(Toolkits, CompileForTheTargetsThatTheyHave) {
  if (!has("12.6") || !has("13.0")) GTEST_SKIP() << "needs CUDA 12.6 and 13.0";
  EXPECT_THAT(run("matrix: {kernel: compile, cuda: [12.6, 13.0], arch: [sm_70, sm_90, sm_120]}"),
              ExitsSaying(0, "4 passed, 2 unsupported"));
  EXPECT_EQ(cell("sm_120,cuda=12.6")["reason"], "sm_120 needs CUDA 12.8 or newer");
  EXPECT_THAT(cell("sm_70,cuda=13.0")["reason"], HasSubstr("dropped sm_70"));
  EXPECT_EQ(cell("sm_70,cuda=12.6")["observed"], Json({{"arch", "sm_70"}, {"cuda", "12.6"}}));
  EXPECT_EQ(shell("cat results/cells/*/output.log | grep -c 'host.cpp'").output, "2\n")
      << "host code is compiled once a toolkit";
}

TEST_F(Toolkits, AgreeWithTheTables) {
  for (const Json& toolkit : toolkits()) {
    const Version version = Version::parse(toolkit["version"].get<std::string>())->first(2);
    if (version > Version{13, 2}) continue;
    const auto listed = toolkit["targets"].get<std::set<std::string>>();
    for (const int capability :
         {35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121}) {
      const Target target{.capability = capability};
      EXPECT_EQ(compat::why_cannot_build(version, target).empty(), listed.contains(target.text()))
          << version.text() << " " << target.text();
    }
    for (const std::string& target : listed) {
      EXPECT_NE(compat::why_cannot_build(Version{1}, Target::parse(target).value()), "")
          << target << " is not in the table";
    }
  }
}

TEST_F(Toolkits, AreFoundWherePeopleKeepThem) {
  write_toolkit("home", "12.91");
  write_toolkit("on-path", "12.92");
  write_toolkit("conda", "12.93");
  write_toolkit("venv/lib/python3.12/site-packages/nvidia/cu13", "12.94");
  write_toolkit("many/one", "12.95");
  write("venv/lib/python3.12/site-packages/nvidia/nccl/lib/libnccl.so.2",
        "NCCL version mismatch\1NCCL version 2.91.3+cuda12.9\1");
  const Result found = shell(
      "CUDA_HOME=$PWD/home PATH=$PATH:$PWD/on-path/bin CONDA_PREFIX=$PWD/conda VIRTUAL_ENV=$PWD/venv "
      "GAUNTLET_TOOLKITS=/missing:many gauntlet doctor");
  for (const char* version : {"12.91", "12.92", "12.93", "12.94", "12.95", "2.91.3"})
    EXPECT_THAT(found.output, HasSubstr(version));
}

TEST_F(Toolkits, AreFirstOnACommandsPaths) {
  write_toolkit("kit", "12.99");
  write("kit/lib64/libcudart.so", "");
  environment.set("GAUNTLET_TOOLKITS", path() / "kit");
  ASSERT_THAT(
      run("matrix: {cuda: 12.99, devices: 0}\nrun: echo $CUDA_HOME $(which nvcc) ${LD_LIBRARY_PATH%%:*}"),
      Exits(0));
  EXPECT_EQ(log_of("cuda"), fmt::format("{0}/kit {0}/kit/bin/nvcc {0}/kit/lib64\n", path().string()));
  // The command may have used another runtime, and nothing looked.
  EXPECT_EQ(cell("cuda")["declared"]["cuda"], "12.99");
  EXPECT_FALSE(cell("cuda").value("observed", Json::object()).contains("cuda"));
}

TEST_F(Toolkits, ThatAreNotWhatTheyClaimDoNotPass) {
  write_toolkit("kit", "12.98", quick_compiler);
  environment.set("GAUNTLET_TOOLKITS", path() / "kit");
  EXPECT_THAT(run("matrix: {kernel: compile, cuda: 12.98, arch: sm_90}"),
              ExitsSaying(1, "has CUDA 12.99 where 12.98 was meant"));
}

TEST_F(Toolkits, BuildOncePerKeyAndAgainAfterAnyChange) {
  write_toolkit("kit", "12.99", "sleep 0.1" + quick_compiler);
  environment.set("GAUNTLET_TOOLKITS", path() / "kit");
  write("matrix.yaml", "matrix: {kernel: compile, cuda: 12.99, arch: [sm_80, sm_150]}");
  const auto builds_after = [&](const std::string& command) {
    EXPECT_THAT(shell("rm -f compilations; " + command), Exits(0)) << command;
    return compilations("device.cu");
  };
  EXPECT_EQ(builds_after("gauntlet run matrix.yaml --out a & gauntlet run matrix.yaml --out b && wait $!"),
            2);
  EXPECT_EQ(compilations("host.cpp"), 1);
  EXPECT_EQ(builds_after("gauntlet run matrix.yaml"), 0);
  EXPECT_EQ(builds_after("truncate -s 20 cache/workers/*/12.99/*/sm_80-*; gauntlet run matrix.yaml"), 1);
  EXPECT_EQ(builds_after("NVCC_APPEND_FLAGS=-G gauntlet run matrix.yaml"), 2);
  EXPECT_EQ(builds_after("echo '# patched' >> kit/bin/nvcc; gauntlet run matrix.yaml"), 2);
  write_script("other-g++", "echo other");
  EXPECT_EQ(builds_after("CUDAHOSTCXX=$PWD/other-g++ gauntlet run matrix.yaml"), 2);
  EXPECT_EQ(compilations("'ccbin .*other-g++'"), 5);
}

TEST_F(Toolkits, NeedNotBeWhereACopiedCacheIsUsed) {
  write_toolkit("kit", "12.99", quick_compiler);
  write("inventory.yaml", "nodes: [{name: gpu, driver: 580.65.06, gpus: {arch: sm_90}}]");
  write("gpu.yaml", "matrix: {kernel: all_reduce, cuda: 12.99, devices: 2, transport: ib, nccl: 2.99}");
  environment.set("CUDA_VISIBLE_DEVICES", "");
  EXPECT_THAT(shell("GAUNTLET_TOOLKITS=kit gauntlet build gpu.yaml"),
              ExitsSaying(3, "name `arch` or give --inventory"));
  ASSERT_THAT(shell("GAUNTLET_TOOLKITS=kit gauntlet build gpu.yaml --inventory inventory.yaml"),
              ExitsSaying(0, "1 of 1"));
  ASSERT_THAT(shell("cp -r --no-preserve=mode cache copy && rm -r cache kit"), Exits(0));
  environment.set("GAUNTLET_CACHE_DIR", path() / "copy");
  EXPECT_THAT(run("matrix: {kernel: compile, cuda: 12.99, arch: [sm_80, sm_90]}"),
              ExitsSaying(3, "the cache has no worker for sm_80"));
  EXPECT_EQ(cell("sm_90")["status"], "passed");
}

TEST_F(Toolkits, AFailedBuildIsAnErrorWithTheCompilersWords) {
  write_toolkit("kit", "12.99", "echo 'host_config.h:1: error: unsupported GNU version!'; exit 1");
  environment.set("GAUNTLET_TOOLKITS", path() / "kit");
  EXPECT_THAT(run("matrix: {kernel: compile, cuda: 12.99, arch: sm_90}"), ExitsSaying(1, "set CUDAHOSTCXX"));
  EXPECT_EQ(cell("sm_90")["status"], "error");
  EXPECT_THAT(shell("gauntlet build matrix.yaml"), ExitsSaying(1, "unsupported GNU version"));
}

TEST_F(Toolkits, ComeFromEnvironmentModules) {
  if (!exists(std::filesystem::path("/etc/profile.d/modules.sh"))) GTEST_SKIP() << "no Environment Modules";
  write_toolkit("hidden/kit", "12.99", quick_compiler);
  write("modules/cuda/12.99",
        fmt::format("#%Module\nprepend-path PATH {}/hidden/kit/bin\nsetenv FROM_MODULE yes\n",
                    path().string()));
  EXPECT_THAT(run(R"(
x-modules: &modules module use modules; module load cuda/$MATRIX_CUDA
suites:
  build:
    matrix: {kernel: compile, cuda: [12.99, 12.97], arch: sm_90}
    activate: *modules
  own:
    matrix: {cuda: 12.99, devices: 0}
    activate: *modules
    setup: test $FROM_MODULE = yes
    run: test $FROM_MODULE = yes && nvcc --version | grep 12.99)"),
              ExitsSaying(1, "2 passed, 1 error"));
  EXPECT_THAT(cell("cuda=12.97")["reason"], HasSubstr("activate exited with code 1 with MATRIX_CUDA=12.97"));
}

TEST_F(Toolkits, AFailedInstallLeavesNothing) {
  write_script("bin/micromamba", "mkdir -p \"$8\"; echo 'nothing provides that'; exit 1");
  EXPECT_THAT(shell("XDG_DATA_HOME=data PATH=$PWD/bin:$PATH gauntlet toolkit install 12.99"),
              ExitsSaying(1, "nothing provides that"));
  EXPECT_FALSE(exists(path() / "data/gauntlet/toolkits/cuda-12.99"));
  EXPECT_THAT(shell("gauntlet toolkit install newest"), Exits(2));
}

}  // namespace
}  // namespace gauntlet::test
