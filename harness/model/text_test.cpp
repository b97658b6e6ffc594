#include "model/text.hpp"

#include <gmock/gmock.h>

#include "model/target.hpp"
#include "model/version.hpp"

namespace gauntlet::inline model {
namespace {

TEST(Text, PrintableIsSafeForXmlAndTerminals) {
  EXPECT_EQ(printable("gr\xc3\xb6\xc3\x9f"
                      "e\t\x1b[1;31mred\x1b[0m\r\n"),
            "größe\tred\n");
  EXPECT_EQ(printable(std::string("\0\x1b]0;t\a\r", 8)), R"(\x00\x1b]0;t\x07\x0d)");
  EXPECT_EQ(printable("bad \xff, cut \xe2\x82"), "bad \uFFFD, cut \uFFFD");
}

TEST(Text, IsShortenedBetweenCharacters) {
  EXPECT_EQ(shortened("日本語", 4), "日...");
}

TEST(Text, SuggestsOnlyLikelySlips) {
  EXPECT_EQ(suggestion("timeuot", {"retries", "timeout"}), "; did you mean 'timeout'?");
  EXPECT_EQ(suggestion("colour", {"retries", "timeout"}), "");
}

TEST(Versions, CompareByValueAndKeepTheirSpelling) {
  EXPECT_GT(Version::parse("12.10"), Version::parse("12.9"));
  EXPECT_EQ(Version::parse_cuda("cu130"), Version{13});
  EXPECT_EQ(Version::parse("580.65.06")->first(3).text(), "580.65.06");
  EXPECT_FALSE(Version({12, 80}).starts_with({12, 8}));
  for (const char* text : {"", "12.", "-1", "1e3", "99999999999"}) EXPECT_FALSE(Version::parse(text)) << text;
}

TEST(Targets, HaveSeveralSpellings) {
  for (const char* text : {"sm_90a", "SM90A", "90a", "9.0a"})
    EXPECT_EQ(Target::parse(text)->text(), "sm_90a");
  EXPECT_EQ(Target::parse("compute_120f")->text(), "compute_120f");
  for (const char* text : {"x86_64", "9", "sm_", "9.00.1"}) EXPECT_FALSE(Target::parse(text)) << text;
}

}  // namespace
}  // namespace gauntlet::inline model
