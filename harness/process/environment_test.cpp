#include "process/environment.hpp"

#include <gmock/gmock.h>

namespace gauntlet::process {
namespace {

using namespace std::string_literals;

TEST(Environments, TellANameFromTheEndOfAnotherAndFromAValue) {
  Environment environment = Environment::from_block("XA=1\0B=A=2\0A=3\0A=4\0EMPTY=\0cut"s);
  EXPECT_EQ(environment.get("A"), "3");
  EXPECT_TRUE(environment.has("EMPTY"));
  environment.unset("A");
  EXPECT_FALSE(environment.has("A"));
  environment.set("XA", "5\0C=6"s);
  EXPECT_EQ(environment.block(), "B=A=2\0EMPTY=\0XA=5\0"s);
  EXPECT_THAT(
      environment.variables(),
      testing::ElementsAre(testing::Pair("B", "A=2"), testing::Pair("EMPTY", ""), testing::Pair("XA", "5")));
}

}  // namespace
}  // namespace gauntlet::process
