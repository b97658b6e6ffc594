#include "matrix/checks/script_checks.hpp"

#include <gmock/gmock.h>

namespace gauntlet::matrix {
namespace {

// The error for a suite with the axis `python` and this script, or "".
std::string script_error(const std::string& script, const std::string& key = "run") try {
  const std::string rest = key == "run" ? "" : "run: 'true'\n";
  check_scripts(parse_matrix_file("m.yaml", "matrix: {python: 3.12}\n" + rest + key + ": |\n " + script),
                {"MATRIX_INHERITED"});
  return {};
} catch (const InputError& error) {
  return error.what();
}

TEST(Scripts, MayNotReadAnAxisThatIsNotThere) {
  for (const char* script : {"python$MATRIX_PYTON", "echo \"it's ${MATRIX_PYTON}\"", "py${MATRIX_PYTON//./}",
                             "cat <<< 'x'; echo \"MATRIX_PYTON: $MATRIX_PYTON\"",
                             "echo \"MATRIX_PYTON=$MATRIX_PYTON\"", "# it's a note\n echo $MATRIX_PYTON"})
    EXPECT_THAT(script_error(script), testing::HasSubstr("did you mean 'MATRIX_PYTHON'")) << script;
  EXPECT_THROW(
      check_scripts(parse_matrix_file(
                        "m.yaml", "suites: {a: {matrix: {x: 1}, run: a $MATRIX_X}, b: {run: b $MATRIX_X}}"),
                    {}),
      InputError);
}

TEST(Scripts, MayReadWhatTheyProvideFor) {
  for (const char* script :
       {"python$MATRIX_PYTHON", "true # once read $MATRIX_OLD", "echo $MATRIX_INHERITED",
        "echo \"$(sh -c 'echo $MATRIX_X')\"", "cat <<- \\END\n $MATRIX_X\n END",
        "for MATRIX_SIZE in 64 128; do echo $MATRIX_SIZE; done", ": ${MATRIX_SIZE:=64}; echo $MATRIX_SIZE",
        "test -z \"${MATRIX_X-}\" || echo $MATRIX_X", "echo \\$MATRIX_X"})
    EXPECT_EQ(script_error(script), "") << script;
}

TEST(Scripts, OfASetUpMayNameAnAxisOnlyForLater) {
  EXPECT_THAT(script_error("python$MATRIX_PYTHON", "setup"), testing::HasSubstr("'per'"));
  EXPECT_EQ(script_error("echo 'python$MATRIX_PYTHON' > wrapper", "setup"), "");
  EXPECT_EQ(script_error("cat <<'END' > wrapper\n python$MATRIX_PYTHON\n END", "setup"), "");
}

}  // namespace
}  // namespace gauntlet::matrix
