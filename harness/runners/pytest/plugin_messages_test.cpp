#include "runners/pytest/plugin_messages.hpp"

#include <gmock/gmock.h>

namespace gauntlet::runners {
namespace {

// Whether the line is taken while test 1 of the batch {1, 2} runs, or before it has started.
bool takes_plugin_line(std::string_view line, bool is_running) {
  PluginMessages messages;
  TestEvents events;
  EXPECT_TRUE(messages.read(R"(["listed",false])", events));
  messages.expect_batch(std::vector<TestNumber>{1, 2});
  EXPECT_TRUE(!is_running || messages.read(R"(["started",1])", events));
  events.clear();
  const bool is_taken = messages.read(line, events);
  EXPECT_EQ(events.size(), is_taken ? 1 : 0) << line;
  return is_taken;
}

TEST(PytestMessages, MustBeWellFormed) {
  EXPECT_TRUE(takes_plugin_line(R"(["ended",1,"passed",0.5,-1,false])", true));
  for (const char* line :
       {"", "[]", "7", "\xff", R"(["ended",1,"passed",0.5,-1])", R"(["ended",1,"passed",0.5,-1,false,0])",
        R"(["ended",1,"fine",0.5,-1,false])", R"(["ended",1,"failed",0.5,-1,false])",
        R"(["ended",4294967297,"passed",0.5,-1,false])", R"(["ended",1,"passed","0",-1,false])",
        R"(["ended",1,"passed",0.5,-3,false])", R"(x["ended",1,"passed",0.5,-1,false])"})
    EXPECT_FALSE(takes_plugin_line(line, true)) << line;
}

TEST(PytestMessages, MustComeInTheirTurn) {
  for (const char* line : {R"(["ended",2,"passed",0,-1,false])", R"(["started",2])", R"(["batch_ended"])"})
    EXPECT_FALSE(takes_plugin_line(line, true)) << line;
  for (const char* line : {R"(["ended",1,"passed",0,-1,false])", R"(["started",2])", R"(["listed",false])",
                           R"(["tests",[]])", R"(["finished",0,false])"})
    EXPECT_FALSE(takes_plugin_line(line, false)) << line;
}

}  // namespace
}  // namespace gauntlet::runners
