#include "model/condition.hpp"

#include <gmock/gmock.h>

namespace gauntlet::inline model {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Cell cell_with(std::string axis, std::string text) {
  return make_cell("unit", {scalar_axis(std::move(axis), std::move(text))});
}

bool holds(std::string_view condition, const Cell& cell) {
  return Condition::parse(condition).holds(cell);
}

TEST(CompareValues, OrdersByValue) {
  const std::vector<std::pair<const char*, const char*>> ascending{{"9", "10"},
                                                                   {"3.9", "3.10"},
                                                                   {"3.1", "3.10"},
                                                                   {"12.8", "12.8.1"},
                                                                   {"cu128", "13"},
                                                                   {"cu92", "cu118"},
                                                                   {"sm_90", "sm_100"},
                                                                   {"0.25", "0.5"},
                                                                   {"1.05", "1.5"},
                                                                   {"1e-3", "0.01"},
                                                                   {"-10", "-2"},
                                                                   {"-1", "0"},
                                                                   {"0.9.1", "0.10.0"},
                                                                   {"+1.25", "1.5"},
                                                                   {"580.65.06", "580.105"},
                                                                   {"9007199254740992", "9007199254740993"}};
  for (const auto& [low, high] : ascending) {
    EXPECT_TRUE(std::is_lt(compare_values(low, high))) << low << " < " << high;
    EXPECT_TRUE(std::is_gt(compare_values(high, low))) << high << " > " << low;
  }
}

TEST(CompareValues, EquatesSpellingsOfOneValue) {
  for (const auto& [left, right] :
       {std::pair{"13", "13.0"}, {"cu128", "12.8"}, {"SM90", "sm_90"}, {"1e3", "1000"}, {"0.50", "0.5"}}) {
    EXPECT_TRUE(std::is_eq(compare_values(left, right))) << left << " = " << right;
  }
}

TEST(CompareValues, LeavesTextUnordered) {
  for (const auto& [left, right] :
       {std::pair{"ring", "tree"}, {"ring", "ring"}, {"sm_90", "12.8"}, {"inf", "1"}, {"", "0"}}) {
    EXPECT_EQ(compare_values(left, right), std::partial_ordering::unordered) << left << " and " << right;
  }
}

TEST(Condition, HoldsWhereEveryTermDoes) {
  const Cell cell = make_cell(
      "unit", {scalar_axis("python", "3.10"), scalar_axis("cuda", "cu128"), scalar_axis("os", "Linux")});
  for (const char* text :
       {"python=3.10", " python == 3.9 | 3.10 , cuda = 12.8 ", "OS=linux", "os!=mac|windows", "python>3.9",
        "cuda<13", "cuda<=12.8", "cuda>=12.8", "suite=unit", "gpu!=h100"}) {
    EXPECT_TRUE(holds(text, cell)) << text;
  }
  for (const char* text : {"python=3.1", "python=3.10,cuda=13", "os!=mac|linux", "cuda>12.8", "cuda<12.8",
                           "suite!=unit", "gpu=h100", "gpu>=1", "os>=1", "os<1"}) {
    EXPECT_FALSE(holds(text, cell)) << text;
  }
}

TEST(Condition, KnowsTheSpellingsOfAnArchitecture) {
  EXPECT_TRUE(holds("arch=sm_90", cell_with("arch", "9.0")));
  EXPECT_TRUE(holds("arch=90", cell_with("arch", "sm_90")));
  EXPECT_TRUE(holds("arch>9.0", cell_with("arch", "100")));
  EXPECT_FALSE(holds("arch=sm_90", cell_with("arch", "sm_90a")));
  EXPECT_FALSE(holds("arch=sm_90", cell_with("arch", "compute_90")));
  EXPECT_TRUE(holds("arch<=sm_90", cell_with("arch", "sm_90a")));
  EXPECT_FALSE(holds("batch=90", cell_with("batch", "9.0")));
}

TEST(Condition, ReachesIntoObjects) {
  const Value object{Value::Kind::object, "", {{"cuda", {.text = "12.3"}}, {"cc", {.text = "gcc"}}}};
  const Cell cell = make_cell("unit", {std::make_shared<const AxisValue>("tools", object)});
  EXPECT_TRUE(holds("tools.cuda>=12,tools.cc=gcc", cell));
  EXPECT_TRUE(holds(cell.axes.front()->id_term + ",suite=unit", cell));
  EXPECT_FALSE(holds("tools=gcc", cell));
}

TEST(Condition, ReadsTheEscapesOfIds) {
  const Cell cell = cell_with("a[0]", "x=1,y\\[\n]");
  EXPECT_TRUE(holds(cell.axes.front()->id_term, cell));
  EXPECT_TRUE(holds(R"(flags=a\|b)", cell_with("flags", "a|b")));
  EXPECT_FALSE(holds(R"(flags=a\|b)", cell_with("flags", "a")));
}

TEST(Condition, SuiteAlsoMeansAnAxisOfThatName) {
  EXPECT_TRUE(holds("suite=unit,suite=smoke", cell_with("suite", "smoke")));
  EXPECT_FALSE(holds("suite!=smoke", cell_with("suite", "smoke")));
}

TEST(Condition, AnIdHoldsForItsCellAlone) {
  const Condition condition = Condition::parse("unit[cuda=13]");
  EXPECT_TRUE(condition.holds(cell_with("cuda", "13")));
  EXPECT_FALSE(condition.holds(cell_with("cuda", "13.0")));
  EXPECT_FALSE(condition.holds(make_cell("unit", {scalar_axis("cuda", "13"), scalar_axis("os", "linux")})));
  EXPECT_THAT(condition.axes(), ElementsAre());
  EXPECT_TRUE(holds("unit[]", make_cell("unit", {})));
}

TEST(Condition, NamesEachAxisOnce) {
  EXPECT_THAT(Condition::parse("cuda>=12, tools.cc=gcc, cuda<13").axes(), ElementsAre("cuda", "tools.cc"));
}

TEST(Condition, RefusesWhatIsNoCondition) {
  for (const char* text : {"", "cuda", "=13", "a=1,,b=2", "a!1", "a>=ring", "a>1|2", "a<", "a=[1", "a=1\\"}) {
    EXPECT_THAT(
        [&] { Condition::parse(text); },
        testing::ThrowsMessage<InputError>(HasSubstr("in the condition '" + std::string(text) + "'")));
  }
}

}  // namespace
}  // namespace gauntlet::inline model
