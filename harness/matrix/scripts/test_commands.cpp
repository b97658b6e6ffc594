#include "matrix/scripts/test_commands.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include "matrix/scripts/shell_commands.hpp"

namespace gauntlet::matrix {
namespace {

// These test nothing, so nothing is lost if they are left out.
constexpr auto housekeeping = std::to_array<std::string_view>(
    {"",     ":",      "[",    "[[",     "break", "case", "cat",  "cd",   "chmod", "chown", "continue", "cp",
     "date", "echo",   "exit", "export", "false", "for",  "gzip", "head", "ln",    "ls",    "mkdir",    "mv",
     "popd", "printf", "rm",   "set",    "sleep", "tail", "tar",  "tee",  "test",  "touch", "true"});

bool does_work(const ShellCommand& command) {
  return std::ranges::count(housekeeping, command.program()) == 0;
}

bool has_word_with(const ShellCommand& command, std::string_view text) {
  return std::ranges::any_of(
      command.words, [&](const ShellWord& word) { return word.text.find(text) != std::string::npos; });
}

bool runs_tests(const ShellCommand& command) {
  const auto is_runner = [](const ShellWord& word) {
    return word.text == "pytest" || word.text == "pytest-3" || word.text == "ctest";
  };
  return does_work(command) && !has_word_with(command, "install") &&
         (has_word_with(command, ".xml") || has_word_with(command, "gtest_output") ||
          std::ranges::any_of(command.words, is_runner));
}

// Whether `set -e` is in force after this command.
bool exits_on_error(const ShellCommand& command, bool before) {
  if (command.program() != "set" || command.words.size() < 2) return before;
  const std::string& flags = command.words[1].text;
  return flags.find('e') == std::string::npos ? before : flags.starts_with('-');
}

}  // namespace

bool failed_tests_skip_work(const Suite& suite) {
  if (!suite.run) return false;
  const std::vector<ShellCommand> commands = shell_commands(suite.run->script);
  // From the end, so that the last of them is found once.
  const auto last_required =
      std::ranges::find_if(commands.rbegin(), commands.rend(), [&](const auto& command) {
        return !suite.named_reports.empty() && !command.is_conditional && runs_tests(command) &&
               has_word_with(command, {&cell_folder_mark, 1});
      });
  const std::size_t first = last_required == commands.rend() ? 0 : commands.rend() - last_required - 1;

  bool errors_exit = true;
  for (std::size_t at = 0; at < commands.size(); ++at) {
    const ShellCommand& command = commands[at];
    errors_exit = exits_on_error(command, errors_exit);
    if (at < first || !errors_exit || command.is_caught || !runs_tests(command)) continue;
    const auto is_skipped = [&](const ShellCommand& later) {
      return does_work(later) && later.follows(command);
    };
    if (command.is_in_loop || std::ranges::any_of(std::span(commands).subspan(at + 1), is_skipped))
      return true;
  }
  return false;
}

std::vector<std::string> reports_elsewhere(const Suite& suite) {
  if (!suite.run) return {};
  std::vector<ShellCommand> commands = shell_commands(suite.run->script);
  ShellCommand& listed = commands.emplace_back();
  for (const std::string& word : suite.run->words) listed.words.push_back({with_marks(word)});

  std::vector<std::string> paths;
  for (const ShellCommand& command : commands) {
    for (const ShellWord& word : command.words) {
      if (!word.text.ends_with(".xml") || word.text.find(cell_folder_mark) != std::string::npos) continue;
      const std::string path = word.text.substr(word.text.find_last_of("=: ") + 1);
      const std::string start = path.substr(0, path.find(unknown_text_mark));
      if (!start.empty()) paths.push_back(std::filesystem::path(start).lexically_normal());
    }
  }
  return paths;
}

}  // namespace gauntlet::matrix
