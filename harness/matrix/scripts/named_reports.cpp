#include "matrix/scripts/named_reports.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "matrix/scripts/shell_commands.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

// A path among their arguments is no promise that it will be written.
constexpr auto only_look = std::to_array<std::string_view>({"test", "[", "[[", "echo", "printf", ":", "for"});

// The file that was there is gone afterwards.
constexpr auto take_away = std::to_array<std::string_view>({"rm", "unlink", "mv", "gzip", "xz", "bzip2"});

// The glob for what follows the cell's folder in a word, or "" if that is not a path inside it.
std::string glob_in_folder(const ShellWord& word) {
  const std::size_t mark = word.text.rfind(cell_folder_mark);
  if (mark == std::string::npos) return {};
  const std::string_view path = std::string_view(word.text).substr(mark + 1);
  // With ":/" it is a mount, whose second half is a path in a container.
  if (!path.starts_with('/') || path.find(":/") != std::string_view::npos) return {};
  std::vector<std::string_view> names = split(path, '/');
  if (std::ranges::count(names, "..") > 0) return {};
  std::erase_if(names, [](std::string_view name) { return name.empty() || name == "."; });
  const bool shell_expands_it = word.has_wildcard && mark == 0;
  std::string glob;
  for (const char letter : join(names, "/")) {
    if (letter == unknown_text_mark) {
      if (!glob.ends_with('*') || glob.ends_with("\\*")) glob += '*';
      continue;
    }
    if (!shell_expands_it && std::string_view(R"(*?[]{}\)").find(letter) != std::string_view::npos)
      glob += '\\';
    glob += letter;
  }
  return glob;
}

// The glob for the report that a word names, or "".
std::string report_in(const ShellWord& word) {
  const std::string option = lower_case(word.text.substr(0, word.text.rfind(cell_folder_mark)));
  // A wildcard finds files that are there, and coverage is XML but no test report.
  if ((word.has_wildcard && option.empty()) || option.starts_with("--cov")) return {};
  // GoogleTest names the file after the program where it is given a folder.
  if (option.ends_with("xml:") && word.text.ends_with('/'))
    return glob_in_folder({word.text + unknown_text_mark + ".xml"});
  return word.text.ends_with(".xml") || option.ends_with("benchmark_out=") ? glob_in_folder(word) : "";
}

// Such as the argument of `bash -c`, or PYTEST_ADDOPTS, as against one path with a space in it.
bool holds_several_words(std::string_view text) {
  const std::size_t space = text.find_first_of(" \t\n");
  if (space == std::string_view::npos) return false;
  const std::size_t ending = std::min(text.find(".xml"), text.find(".json"));
  return space < text.rfind(cell_folder_mark) || text.find(" -") != std::string_view::npos ||
         text.find_first_of(" \t\n", ending) != std::string_view::npos || ending == std::string_view::npos;
}

class ReportFinder {
 public:
  void read(const ShellCommand& command, int depth = 0) {
    const std::string_view program = command.program();
    const bool looks = std::ranges::count(only_look, program) > 0;
    const bool takes = std::ranges::count(take_away, program) > 0;
    const bool is_conditional = command.is_conditional || program == "trap";
    for (const ShellWord& word : command.words) {
      if (word.text.find(cell_folder_mark) == std::string::npos) continue;
      const bool is_written = word.is_output || (program == "mv" && &word == &command.words.back());
      if (is_written || (!looks && !takes)) {
        read_word(word, is_conditional, depth);
      } else if (takes && !is_conditional) {
        forget(glob_in_folder(word));
      }
    }
  }

  std::vector<std::vector<std::string>> groups() const {
    std::vector<std::vector<std::string>> groups;
    groups.reserve(certain_.size() + 1);
    for (const std::string& report : certain_) groups.push_back({report});
    const bool asks_for_more = std::ranges::find_first_of(possible_, certain_) == possible_.end();
    if (!possible_.empty() && asks_for_more) groups.push_back(possible_);
    return groups;
  }

 private:
  void read_word(const ShellWord& word, bool is_conditional, int depth) {
    constexpr int deepest = 4;
    if (!word.is_output && holds_several_words(word.text)) {
      if (depth == deepest) return;
      for (ShellCommand& inner : shell_commands(word.text)) {
        inner.is_conditional = inner.is_conditional || is_conditional;
        read(inner, depth + 1);
      }
      return;
    }
    std::string report = report_in(word);
    std::vector<std::string>& reports = is_conditional ? possible_ : certain_;
    if (!report.empty() && std::ranges::count(reports, report) == 0) reports.push_back(std::move(report));
  }

  // A report that the script itself removes, after merging it say, can't be asked for.
  void forget(const std::string& glob) {
    const auto is_removed = [&](const std::string& report) {
      return report == glob || fnmatch(glob.c_str(), report.c_str(), FNM_PATHNAME | FNM_LEADING_DIR) == 0;
    };
    // `rm $GAUNTLET_CELL_DIR/$NAME` may be anything, and must not excuse every report.
    if (glob == "*") return;
    std::erase_if(certain_, is_removed);
    std::erase_if(possible_, is_removed);
  }

  std::vector<std::string> certain_;
  std::vector<std::string> possible_;
};

}  // namespace

std::vector<std::vector<std::string>> named_reports(const Suite& suite) {
  if (!suite.run) return {};
  ReportFinder finder;
  for (const auto& [name, value] : suite.env) finder.read({.words = {{name + "=" + with_marks(value)}}});
  for (const ShellCommand& command : commands_of(suite)) finder.read(command);
  return finder.groups();
}

}  // namespace gauntlet::matrix
