#include <fmt/format.h>

#include "model/outcome.hpp"
#include "model/text.hpp"
#include "process/files.hpp"
#include "support/project.hpp"

namespace gauntlet::test {
namespace {

class Manual : public Project {
 protected:
  // The contents of every fenced block of this language in the README and docs/.
  static std::vector<std::string> blocks(const std::string& language) {
    std::vector<std::string> found;
    const std::string fence = "```" + language + "\n";
    for (const auto& page : process::glob_paths(source_folder(), "{README.md,docs/*.md,docs/*/*.md}")) {
      const std::string text = process::read_if_present(page);
      for (auto at = text.find(fence); at != std::string::npos; at = text.find(fence, at)) {
        at += fence.size();
        found.push_back(text.substr(at, text.find("```", at) - at));
      }
    }
    return found;
  }

  // Writes the manual's matrices here, beside a copy of those that are shipped.
  void gather_matrices() const {
    copy(source_folder() / "matrices", path() / "matrices", std::filesystem::copy_options::recursive);
    std::filesystem::remove(path() / "matrices/examples/blackwell-inventory.yaml");
    for (int number = 0; const std::string& block : blocks("yaml")) {
      if (!block.starts_with("nodes:")) write(fmt::format("matrices/manual-{}.yaml", ++number), block);
    }
  }
};

TEST_F(Manual, EveryMatrixPlans) {
  gather_matrices();
  for (const std::string& block : blocks("yaml")) {
    if (block.starts_with("nodes:")) write("inventory.yaml", block);
  }
  EXPECT_THAT(shell("find matrices -name '*.yaml' | sort | while read -r file; do "
                    "gauntlet plan $file --inventory inventory.yaml > /dev/null && echo $file || exit; done"),
              ExitsSaying(0, "manual-5.yaml"));
}

TEST_F(Manual, EveryMatrixMeetsTheSchemaAndATypoDoesNot) {
  const std::string schema = source_folder() / "schemas/matrix.schema.json";
  EXPECT_EQ(Json::parse(read(schema))["definitions"]["cause"]["enum"], Json(cause_names));
  if (shell("/usr/bin/python3 -c 'import jsonschema, yaml'").code != 0)
    GTEST_SKIP() << "needs python3-jsonschema and python3-yaml";
  const std::string validate =
      "/usr/bin/python3 -c 'import json, jsonschema, sys, yaml; [jsonschema.validate("
      "yaml.safe_load(open(file)), json.load(open(sys.argv[1]))) for file in sys.argv[2:]]' " +
      shell_quote(schema);
  gather_matrices();
  EXPECT_THAT(shell("find matrices -name '*.yaml' -print0 | xargs -0 " + validate), Exits(0));
  write("typo.yaml", "run: 'true'\nretrys: 1");
  EXPECT_THAT(shell(validate + " typo.yaml"), ExitsSaying(1, "retrys"));
}

TEST_F(Manual, TheSchemaHasEveryKeyOfASuite) {
  const std::string message = run("run: 'true'\nqqqqqq: 1").output;
  const Json keys =
      Json::parse(read(source_folder() / "schemas/matrix.schema.json"))["definitions"]["suite"]["properties"];
  const std::string_view marker = "the keys here are ";
  ASSERT_THAT(message, testing::HasSubstr(marker));
  const std::string listed = message.substr(message.find(marker) + marker.size());
  for (const std::string_view key : split(split(listed, '\n').front(), ',')) {
    EXPECT_TRUE(trim(key) == "suites" || keys.contains(trim(key))) << key;
    EXPECT_THAT(read(source_folder() / "docs/matrix.md"), testing::HasSubstr(fmt::format("`{}`", trim(key))));
  }
}

TEST_F(Manual, NamesOnlyOptionsThatExistAndAllOfThem) {
  std::string pages;
  for (const auto& page : process::glob_paths(source_folder(), "{README.md,docs/*.md}"))
    pages += process::read_if_present(page);
  const std::string options =
      shell(
          "for command in $(gauntlet --help | sed -n '/^S.*:/,$s/^  \\([a-z]*\\) .*/\\1/p'); do "
          "gauntlet $command --help; done | grep -oE -e '--[a-z-]+' | sort -u")
          .output;
  ASSERT_THAT(options, testing::HasSubstr("--share-gpus"));
  for (const std::string_view option : split(trim(options), '\n'))
    EXPECT_NE(pages.find(option), std::string::npos) << option;
  for (const std::string& block : blocks("sh")) {
    for (const std::string_view line : split(block, '\n')) {
      for (const std::string_view word :
           split(line.substr(std::min(line.find("gauntlet "), line.size())), ' ')) {
        if (word == "#") break;
        if (word.starts_with("--")) {
          EXPECT_THAT(options, testing::HasSubstr(std::string(split(word, '=').front()) + "\n")) << line;
        }
      }
    }
  }
}

}  // namespace
}  // namespace gauntlet::test
