#include "runners/batches/added_options.hpp"

#include <gmock/gmock.h>

#include "process/run_process.hpp"

namespace gauntlet::runners::batches {
namespace {

TEST(AddedOptions, FollowTheWords) {
  EXPECT_THAT(words_with_options({.words = {"./tests", "-a"}}, {"-b"}),
              testing::ElementsAre("./tests", "-a", "-b"));
}

TEST(AddedOptions, ReachTheLastCommandOfAScript) {
  for (const std::string script : {
           "show",
           "cd / && show # it's \"$@\" && more\n\n# the end\n",
           "true\nX='a | b' show \\\n  \n",
           "show 2>&1 | cat |\n cat",
           "show || true",
           "show || { echo failed; exit 1; }",
           "show ||\n (echo failed\n exit 1)",
           "false || true; show;",
           "cd / || exit 1 &&\n show",
           "(cd / && show) | cat",
           "if true; then\n show\nfi",
           "show >/dev/null 2>&1",
           "show &> /dev/null </dev/null || true",
           "X=\"$(echo ')' | cat) it's\" Y=${Z:-a;b} show",
           "show <<'END'\ntrue; it's\nEND\n",
           "show > >(cat)",
           "show \"$@\"; true",
       }) {
    const Command command{.script = "function show { printf '<%s>' \"$1\" \"$2\"; }\n" + script};
    EXPECT_EQ(
        process::capture_process(words_with_options(command, {"a b", "$c"}), process::Environment::current())
            .output,
        "<a b><$c>")
        << script;
  }
}

}  // namespace
}  // namespace gauntlet::runners::batches
