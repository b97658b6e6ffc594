#include "diagnose/logs/traceback.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "model/text.hpp"

namespace gauntlet::diagnose {
namespace {

constexpr auto python_endings = std::to_array<std::string_view>({".py", ".pyx", ".pxi", ".pxd"});
constexpr auto compiled_endings = std::to_array<std::string_view>(
    {".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".go", ".rs"});

bool has_ending(std::string_view file, const auto& endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return file.ends_with(ending); });
}

// `rest` starts with the line's number.
std::optional<SourceLine> place_with_line(std::string_view file, std::string_view rest) {
  const std::size_t end = std::min(rest.find_first_not_of("0123456789"), rest.size());
  const auto line = parse_number<int>(rest.substr(0, end));
  if (!line || *line == 0 || (end < rest.size() && rest[end] != ':' && rest[end] != ',')) return std::nullopt;
  if (!has_ending(file, python_endings) && !has_ending(file, compiled_endings)) return std::nullopt;
  return SourceLine{file, *line};
}

// What follows is another exception, or output that the runner has captured.
bool starts_another_exception(std::string_view line) {
  return line.starts_with("During handling of the above exception") ||
         line.starts_with("The above exception was the direct cause");
}

bool starts_captured_output(std::string_view line) {
  return line.starts_with("--") && line.find("- Captured ") != std::string_view::npos;
}

std::vector<SourceLine> frames_in(std::string_view text) {
  std::vector<SourceLine> frames;
  std::optional<SourceLine> first_assertion;
  bool is_reversed = false;
  for (const std::string_view line : split(text, '\n')) {
    if (starts_captured_output(line)) break;
    if (starts_another_exception(line)) frames.clear();
    // Python's fault handler, after a crash. The threads that follow the current one did not cause it.
    if (is_reversed && !frames.empty() && line.empty()) break;
    if (line.starts_with("Current thread ") && line.ends_with("(most recent call first):")) {
      is_reversed = true;
      frames.clear();
    }
    const std::optional<SourceLine> place = source_line_in(line);
    if (!place) continue;
    if (has_ending(place->file, python_endings)) {
      frames.push_back(*place);
    } else if (!first_assertion) {
      first_assertion = place;
    }
  }
  if (is_reversed) std::ranges::reverse(frames);
  if (frames.empty() && first_assertion) frames.push_back(*first_assertion);
  return frames;
}

}  // namespace

std::optional<SourceLine> source_line_in(std::string_view line) {
  constexpr std::string_view python_start = "  File \"";
  constexpr std::string_view python_middle = "\", line ";
  if (line.starts_with(python_start)) {
    line.remove_prefix(python_start.size());
    const std::size_t end = line.find(python_middle);
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view rest = line.substr(end + python_middle.size());
    return place_with_line(line.substr(0, end), rest.substr(0, rest.find(' ')));
  }
  if (line.starts_with("at ")) line.remove_prefix(3);  // Catch2
  // pytest indents source code, and marks it with ">" or "E". A space before any slash is prose.
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view file = line.substr(0, colon);
  if (file.find_first_of(" \t") < file.find('/')) return std::nullopt;
  return place_with_line(file, line.substr(colon + 1));
}

std::vector<SourceLine> frames_of(const TestCase& test) {
  std::vector<SourceLine> frames = frames_in(test.text);
  return frames.empty() ? frames_in(test.message) : frames;
}

std::string error_line(const TestCase& test) {
  constexpr std::size_t longest = 300;
  const auto is_only_a_place = [](std::string_view line) {
    return source_line_in(line) && (line.find(": ") == std::string_view::npos || line.ends_with(": Failure"));
  };
  if (test.diagnosis && !test.diagnosis->evidence.empty() && !is_only_a_place(test.diagnosis->evidence))
    return test.diagnosis->evidence;
  const std::vector<std::string_view> lines =
      split(trim(test.message.empty() ? test.text : test.message), '\n');
  if (!is_only_a_place(lines.front())) return one_line(lines.front(), longest);
  // GoogleTest gives the place, and then the expressions and their values on several lines.
  std::vector<std::string_view> parts;
  for (const std::string_view line : lines | std::views::drop(1) | std::views::take(5))
    parts.push_back(trim(line));
  if (parts.empty()) parts = lines;
  return one_line(trim(join(parts, " ")), longest);
}

}  // namespace gauntlet::diagnose
