#pragma once

#include "support/project.hpp"

namespace gauntlet::test {

// Runs on this machine's first GPU, and skips where there is none.
class OnGpu : public Project {
 protected:
  void SetUp() override {
    environment.set("GAUNTLET_CACHE_DIR", build_folder() / "tests/cache");
    node = json_of("gauntlet doctor --format json").at("nodes").at(0);
    if (node.at("gpus").empty()) GTEST_SKIP() << "no GPU";
    environment.set("CUDA_VISIBLE_DEVICES", node["gpus"][0].at("uuid"));
  }

  // "toolkits" or "nccl", and the start of a version.
  bool has(const std::string& kind, const std::string& version) const {
    return std::ranges::any_of(node.at(kind), [&](const Json& one) {
      return one.at("version").get<std::string>().starts_with(version);
    });
  }

  Json node;
};

}  // namespace gauntlet::test
