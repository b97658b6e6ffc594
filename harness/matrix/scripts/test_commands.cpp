#include "matrix/scripts/test_commands.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>

#include "matrix/scripts/shell_commands.hpp"

namespace gauntlet::matrix {
namespace {

// These test nothing, so nothing is lost if they are left out.
constexpr std::string_view housekeeping =
    " : break case cat cd chmod chown continue cp date echo exit export false for gzip head ln local ls "
    "mkdir mv "
    "popd printf return rm set sleep tail tar tee touch true ";

bool does_work(const ShellCommand& command) {
  const std::string name(command.program());
  if (name == "test" || name == "[" || name == "[[")
    return !command.is_caught;  // a check, unless it is a condition
  return !name.empty() && housekeeping.find(" " + name + " ") == std::string_view::npos;
}

bool has_word_with(const ShellCommand& command, std::string_view text) {
  return std::ranges::any_of(
      command.words, [&](const ShellWord& word) { return word.text.find(text) != std::string::npos; });
}

bool has_one_of(const ShellCommand& command, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(command.words, [&](const ShellWord& word) {
    return std::ranges::count(names, std::string_view(word.text).substr(word.text.rfind('/') + 1)) > 0;
  });
}

bool runs_pytest(const ShellCommand& command) {
  return has_one_of(command, {"pytest", "pytest-3", "py.test"});
}

// The commands of `run`, and what they show of its tests.
class TestScript {
 public:
  explicit TestScript(const Suite& suite) : suite_(suite), commands_(commands_of(suite)) {
    for (const ShellCommand& command : commands_) {
      if (!command.function.empty() && runs_tests(command)) functions_with_tests_.insert(command.function);
    }
  }

  bool stops_at_first_failure() const {
    const auto stops_pytest = [](const ShellWord& word) {
      const std::string& text = word.text;
      const bool is_short_flags =
          text.starts_with('-') && text.find_first_not_of("xqvsl", 1) == std::string::npos;
      return (is_short_flags && text.find('x') != std::string::npos) || text == "--exitfirst" ||
             text == "--maxfail=1";
    };
    for (const ShellCommand& options : shell_commands(variable("PYTEST_ADDOPTS"))) {
      if (std::ranges::any_of(options.words, stops_pytest)) return true;
    }
    if (variable("GTEST_FAIL_FAST").starts_with('1')) return true;
    return std::ranges::any_of(commands_, [&](const ShellCommand& command) {
      return (runs_pytest(command) && std::ranges::any_of(command.words, stops_pytest)) ||
             has_one_of(command, {"--stop-on-failure", "--gtest_fail_fast", "--gtest_fail_fast=1",
                                  "GTEST_FAIL_FAST=1", "--failfast", "-failfast"});
    });
  }

  bool skips_work_after_failure() const {
    // A script that ends in `exit $status` has caught its runner, so a mere mention of XML is another
    // program's.
    const bool exits_by_hand = !commands_.empty() && commands_.back().program() == "exit" &&
                               has_word_with(commands_.back(), {&unknown_text_mark, 1}) &&
                               !commands_.back().is_conditional;
    const std::size_t first = last_with_a_required_report();
    bool errors_exit = true;
    for (std::size_t at = 0; at < commands_.size(); ++at) {
      const ShellCommand& command = commands_[at];
      errors_exit = exits_on_error(command, errors_exit);
      if (at < first || !runs_tests(command)) continue;
      if (errors_exit && !command.is_caught && (!exits_by_hand || runs_a_known_runner(command)) &&
          leaves_work(at))
        return true;
      if (exits_next(at)) return true;
    }
    return false;
  }

 private:
  std::string variable(std::string_view name) const {
    const auto found = std::ranges::find(suite_.env, name, &Variable::name);
    return found == suite_.env.end() ? "" : found->value;
  }

  static bool runs_a_known_runner(const ShellCommand& command) {
    return runs_pytest(command) || has_one_of(command, {"ctest"}) || has_word_with(command, "gtest_output") ||
           has_word_with(command, "junit");
  }

  bool runs_tests(const ShellCommand& command) const {
    if (!does_work(command) ||
        has_one_of(command, {"install", "--version", "--help", "--collect-only", "--co"}))
      return false;
    // GoogleTest's variable makes a runner of any program of the project.
    const bool may_be_googletest =
        !variable("GTEST_OUTPUT").empty() && command.words.front().text.find('/') != std::string::npos;
    return runs_a_known_runner(command) || has_word_with(command, ".xml") || may_be_googletest ||
           functions_with_tests_.contains(command.program());
  }

  // Whether `set -e` is in force after this command.
  static bool exits_on_error(const ShellCommand& command, bool before) {
    if (command.program() != "set" || command.words.size() < 2) return before;
    const std::string& flags = command.words[1].text;
    return flags.find('e') != std::string::npos || has_one_of(command, {"errexit"}) ? flags.starts_with('-')
                                                                                    : before;
  }

  // If the script ends before that command, its report is missed.
  std::size_t last_with_a_required_report() const {
    for (std::size_t at = suite_.named_reports.empty() ? 0 : commands_.size(); at-- > 0;) {
      const ShellCommand& command = commands_[at];
      if (!command.is_conditional && runs_tests(command) && has_word_with(command, {&cell_folder_mark, 1}))
        return at;
    }
    return 0;
  }

  bool leaves_work(std::size_t at) const {
    const ShellCommand& command = commands_[at];
    return command.is_in_loop ||
           std::ranges::any_of(std::span(commands_).subspan(at + 1), [&](const ShellCommand& later) {
             return later.function == command.function && later.follows(command) && does_work(later);
           });
  }

  // As in `tests || { echo failed; exit 1; }`, with work after it.
  bool exits_next(std::size_t at) const {
    constexpr std::size_t farthest = 20;
    const std::size_t end = std::min(commands_.size(), at + farthest);
    for (++at; at < end && (commands_[at].is_conditional || !does_work(commands_[at])); ++at) {
      if (commands_[at].program() == "exit") return leaves_work(at);
    }
    return false;
  }

  const Suite& suite_;
  std::vector<ShellCommand> commands_;
  std::set<std::string, std::less<>> functions_with_tests_;
};

}  // namespace

bool failed_tests_skip_work(const Suite& suite) {
  return TestScript(suite).skips_work_after_failure();
}

bool stops_at_first_failure(const Suite& suite) {
  return TestScript(suite).stops_at_first_failure();
}

std::vector<std::string> reports_elsewhere(const Suite& suite) {
  std::vector<std::string> paths;
  for (const ShellCommand& command : commands_of(suite)) {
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
