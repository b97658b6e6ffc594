#include "matrix/test_helpers.hpp"
#include "model/placeholders.hpp"

namespace gauntlet::test {
namespace {

TEST(SecretsInAxes, ReachTheCommandButNotTheId) {
  const Cell cell =
      matrix::expand(parse("matrix: {u: 'https://me:p=w1@host/a', o: [{v: 'ftp://me:pw2@host'}]}")).at(0);
  EXPECT_EQ(cell.id, "m[o={v=ftp://me:***@host},u=https://me:***@host/a]");
  EXPECT_EQ(display_text(cell.axes[0]->value), "https://me:***@host/a");
  EXPECT_EQ(matrix_variables(*cell.axes[0]).at(0).value, "https://me:p=w1@host/a");
  EXPECT_EQ(fill_placeholders("${{ matrix.u }} ${{ matrix.o }}", cell.axes, {}),
            "https://me:p=w1@host/a {v=ftp://me:pw2@host}");
  for (const std::string& condition : std::vector<std::string>{
           cell.id, "u=https://me:***@host/a", "u=https://me:p=w1@host/a", "o={v=ftp://me:***@host}"})
    EXPECT_TRUE(Condition::parse(condition).holds(cell)) << condition;
  EXPECT_FALSE(Condition::parse("u=https://me:***@host/b").holds(cell));
}

TEST(SecretsInAxes, AreRefusedWhereMaskingCannotHelp) {
  const std::vector<BadFile> files{
      {"matrix: {u: ['http://me:first@h', 'http://me:second@h']}", 1, "differ only in a password"},
      {"matrix:\n- {u: 'http://me:first@h'}\n- {include: [{u: 'http://me:second@h'}]}", 3,
       "only in a password"},
      {"\n{matrix: {t: [a, second-token]}, env: {HF_TOKEN: '${{ matrix.t }}'}}", 2, "named like a secret"}};
  expect_errors(parse, files);
  for (const BadFile& file : files) {
    EXPECT_THAT([&] { parse(file.yaml); },
                testing::ThrowsMessage<InputError>(testing::Not(testing::HasSubstr("second"))));
  }
  EXPECT_EQ(ids("matrix: {u: ['http://me:first@h', 'http://me:first@h']}").size(), 1);
  EXPECT_EQ(ids("{matrix: {t: [none, bad]}, env: {HF_TOKEN: '${{ matrix.t }}'}}").size(), 2);
}

}  // namespace
}  // namespace gauntlet::test
