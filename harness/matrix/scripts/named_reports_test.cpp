#include "matrix/scripts/named_reports.hpp"

#include <gmock/gmock.h>

#include <random>

#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

// Groups are joined by commas, and their patterns by bars.
std::string reports_of(const Suite& suite) {
  std::vector<std::string> groups;
  for (const auto& group : named_reports(suite)) groups.push_back(join(group, "|"));
  return join(groups, ",");
}

// '@' is short for the variable's name.
Suite with_script(std::string_view script) {
  return {.run = Command{join(split(script, '@'), "GAUNTLET_CELL_DIR")}};
}

void expect_reports(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [script, reports] : cases) EXPECT_EQ(reports_of(with_script(script)), reports) << script;
}

TEST(NamedReports, AreFoundUnderAnyQuoting) {
  expect_reports({{"pytest --junitxml=$@/j.xml", "j.xml"},
                  {R"(pytest --junit-xml "${@}"/a//./j.xml; ctest --output-junit "$@/my report.xml")",
                   "a/j.xml,my report.xml"},
                  {R"(bash -c 'cd a && pytest --junitxml="$@/j.xml" -q')", "j.xml"},
                  {R"(ssh a "pytest --junitxml=\$@/j.xml")", "j.xml"},
                  {"out=$(pytest \\\n --junitxml=$@/a.xml 2>&1) && report >$@/b.xml", "a.xml,b.xml"},
                  {R"x(t --out=$@/$MATRIX_A${B:-x}-"$(date +%s)".xml)x", "*-*.xml"},
                  {R"(t "--out=$@/a[1]*.xml")", R"(a\[1\]\*.xml)"},
                  {"t --gtest_output=xml:$@/sub/; u --gtest_output=xml:$@/", "sub/*.xml,*.xml"},
                  {"b --benchmark_out=$@/b.json; cp c.json $@/c.json", "b.json"},
                  {"export GTEST_OUTPUT=xml:$@/g.xml", "g.xml"}});
}

TEST(NamedReports, AreFoundInWordsAndEnv) {
  EXPECT_EQ(reports_of({.run = Command{.words = {"t", "--junitxml=${{ cell.dir }}/it's ${{ matrix.n }}.xml"}},
                        .env = {{"PYTEST_ADDOPTS", "-q --junitxml=${{cell.dir}}/a.xml -x"},
                                {"GTEST_OUTPUT", "xml:${{ cell.dir }}/g/"},
                                {"OUT", "${{ cell.dir }}"}}}),
            "a.xml,g/*.xml,it's *.xml");
}

TEST(NamedReports, LeaveOutWhatIsNotWritten) {
  for (const char* script :
       {"# pytest --junitxml=$@/j.xml", "t # it's in $@/j.xml", "rm -f $@/j.xml", "X=1 /bin/rm $@/j.xml",
        "test -f $@/j.xml", "[ ! -e $@/j.xml ]", "[[ -d a && -f $@/j.xml ]]", "echo see $@/j.xml",
        "cat <<-'E'\n t $@/j.xml\n\tE", "ls $@/*.xml", "t $@/../j.xml ${@}2/j.xml $@2/j.xml j.xml",
        "t --cov-report=xml:$@/c.xml", "docker run -v $@/j.xml:/j.xml i", "t $@/a/j.xml; rm -r $@/a"})
    EXPECT_EQ(reports_of(with_script(script)), "") << script;
  expect_reports({{"rm -f $@/j.xml; t $@/j.xml", "j.xml"},
                  {"t $@/a.xml; mv $@/a.xml $@/b.xml", "b.xml"},
                  {"t $@/a.xml || rm $@/a.xml", "a.xml"},
                  {"cat <<E\n it's\nE\nt $((1 << 2)) $@/j.xml\nt $@/k.xml", "j.xml,k.xml"}});
}

TEST(NamedReports, ThatMayNotBeReachedFormOneGroup) {
  expect_reports(
      {{"if x; then t $@/a.xml; else t $@/b.xml; fi; t $@/c.xml", "c.xml,a.xml|b.xml"},
       {"case $A in\n a|b) t $@/a.xml;;\n (c) t $@/b.xml;;\nesac\nt $@/c.xml", "c.xml,a.xml|b.xml"},
       {"for n in 1; do t $@/a.xml; done; while x; do t $@/b.xml; done; t $@/c.xml", "c.xml,a.xml|b.xml"},
       {"f() {\n t $@/a.xml\n}\nfunction g { t $@/b.xml; }\n{ t $@/c.xml; }", "c.xml,a.xml|b.xml"},
       {"x ||\n t $@/a.xml\ny || { z; t $@/b.xml; }\n(t $@/c.xml) || true", "c.xml,a.xml|b.xml"},
       {"[ $A ] && t $@/a.xml; [ $B ] && t $@/b.xml", "a.xml|b.xml"},
       {"t $@/a.xml || t --again $@/a.xml", "a.xml"}});
}

TEST(NamedReports, SurviveAnyScript) {
  const auto pieces =
      split("$@,/a.xml,$(,(,),((,{,},${,${{,',\",`,\\,\n, ,<<,>,&,|,;,#,[[,if,fi,case,function,$,rm", ',');
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string script;
    for (auto length = random() % 14; length > 0; --length) script += pieces[random() % pieces.size()];
    EXPECT_NO_THROW(named_reports(with_script(script))) << script;
  }
}

}  // namespace
}  // namespace gauntlet::matrix
