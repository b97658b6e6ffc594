#include "model/terminal_text.hpp"

#include <algorithm>
#include <array>

#include "model/text.hpp"

namespace gauntlet {
namespace {

// GitHub's old form, Azure's and TeamCity's all work anywhere in a line.
constexpr std::array<std::string_view, 3> inline_commands{"##[", "##vso[", "##teamcity["};

// GitHub's "::" works after any white space, of which Unicode has many kinds.
std::string defused_line(std::string_view text) {
  std::string line(text);
  const auto first = std::ranges::find_if(line, [](char byte) { return byte > ' ' && byte <= '~'; });
  if (std::string_view(first, line.end()).starts_with("::")) line.insert(first, '\\');
  for (const std::string_view command : inline_commands) {
    for (auto at = line.find(command); at != std::string::npos; at = line.find(command, at + 1))
      line.insert(at + command.size() - 1, 1, '\\');
  }
  return line;
}

}  // namespace

std::string terminal_text(std::string_view text) {
  std::string shown = printable(text);
  if (shown.find("::") == std::string::npos && shown.find("##") == std::string::npos) return shown;
  std::vector<std::string> lines;
  std::ranges::transform(split(shown, '\n'), std::back_inserter(lines), defused_line);
  return join(lines, "\n");
}

std::string one_line(std::string_view text, std::size_t limit) {
  std::string line = printable(shortened(text, limit));
  std::ranges::replace_if(line, [](char byte) { return byte == '\n' || byte == '\t'; }, ' ');
  return line;
}

}  // namespace gauntlet
