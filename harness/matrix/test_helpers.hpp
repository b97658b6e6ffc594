#pragma once

// Shared by this folder's tests.

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "matrix/expand/expand.hpp"

namespace gauntlet::test {

inline matrix::MatrixFile parse(const std::string& yaml) {
  return matrix::parse_matrix_file("m.yaml", yaml);
}

inline std::vector<std::string> ids(const std::string& yaml) {
  std::vector<std::string> found;
  for (const Cell& cell : matrix::expand(parse(yaml))) found.push_back(cell.id);
  return found;
}

template <typename Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    const std::string message = error.what();
    return message.substr(0, message.find('\n'));  // the excerpt below it repeats the input
  }
  return "no error";
}

struct BadFile {
  std::string yaml;
  int line;
  std::string cause;
};

template <typename Reader>
void expect_errors(const Reader& read, const std::vector<BadFile>& files) {
  for (const BadFile& file : files) {
    SCOPED_TRACE(file.yaml.substr(0, 200));
    const std::string error = error_of([&] { read(file.yaml); });
    EXPECT_THAT(error, testing::HasSubstr("m.yaml:" + std::to_string(file.line) + ":"));
    EXPECT_THAT(error, testing::HasSubstr(file.cause));
  }
}

}  // namespace gauntlet::test
