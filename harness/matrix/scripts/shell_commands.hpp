#pragma once

// A shell script as a list of simple commands. It is a sketch, made without running anything: any text gives
// some answer, and what it can't follow, such as a here-document, is left out.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/suite.hpp"

namespace gauntlet::matrix {

// In a word, these stand for the cell's folder and for any other variable, placeholder or substitution.
inline constexpr char cell_folder_mark = '\1';
inline constexpr char unknown_text_mark = '\2';

struct ShellWord {
  std::string text{};         // without its quotes
  bool has_wildcard = false;  // a `*`, `?` or `{` outside quotes
  bool is_output = false;     // it follows `>`
};

struct ShellCommand {
  std::vector<ShellWord> words{};
  bool is_conditional = false;  // under `if`, `case`, a loop or a function, or after `||` or a test's `&&`
  bool is_in_loop = false;
  bool is_caught = false;  // its failure ends no script: it is a condition, or is before `||` or `&`
  int pipeline = 0;
  std::string function{};                       // in whose body it is
  std::vector<std::pair<int, int>> branches{};  // for each block around it: its number, and which branch

  // For a command that comes earlier in the text: whether this one may run after that has ended.
  bool follows(const ShellCommand& earlier) const;

  // Without its folder, and past assignments and the likes of `sudo`; "" if there is none.
  std::string_view program() const;
};

// Variables are marked whatever their quotes, because quoted text is often for a second shell.
std::vector<ShellCommand> shell_commands(std::string_view script);

// Those of a suite's `run`, which may be a script or a list of words.
std::vector<ShellCommand> commands_of(const Suite& suite);

// The same marks, for text that no shell splits or unquotes.
std::string with_marks(std::string_view text);

}  // namespace gauntlet::matrix
