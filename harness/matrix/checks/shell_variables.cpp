#include "matrix/checks/shell_variables.hpp"

#include <algorithm>
#include <vector>

namespace gauntlet::matrix {
namespace {

// Its text is not expanded.
bool starts_quoted_here_document(std::string_view rest) {
  return rest.starts_with("<<") &&
         rest.substr(std::min(rest.find_first_not_of("- ", 2), rest.size()), 1).find_first_of("'\"\\") == 0;
}

// Without comments and single-quoted text, and only up to a quoted here-document.
std::string expanded_part(std::string_view script) {
  std::string code;
  std::vector<bool> in_double_quotes{false};  // within each open bracket
  for (std::size_t at = 0; at < script.size(); ++at) {
    const char letter = script[at];
    const char before = at == 0 ? ' ' : script[at - 1];
    const bool is_plain = !in_double_quotes.back();
    const bool starts_comment = letter == '#' && std::isspace(static_cast<unsigned char>(before)) != 0;
    if (is_plain && before != '<' && starts_quoted_here_document(script.substr(at))) break;
    if (letter == '"') in_double_quotes.back().flip();
    if (letter == '(' && (is_plain || before == '$')) in_double_quotes.push_back(false);
    if (letter == ')' && is_plain && in_double_quotes.size() > 1) in_double_quotes.pop_back();
    if (letter == '\\') ++at;
    if (is_plain && (starts_comment || letter == '\''))
      at = std::min(script.find(starts_comment ? '\n' : '\'', at + 1), script.size());
    code += letter;
  }
  return code;
}

}  // namespace

VariableNames variables_read(std::string_view script) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  const std::string code = expanded_part(script);
  VariableNames read;
  VariableNames provided;
  for (auto at = code.find_first_of(letters); at < code.size(); at = code.find_first_of(letters, at)) {
    const std::string_view before = std::string_view(code).substr(0, at);
    const std::string name = code.substr(at, code.find_first_not_of(letters, at) - at);
    at += name.size();
    const std::string_view after = std::string_view(code).substr(at);
    const bool has_default = after.substr(after.starts_with(':') ? 1 : 0, 1).find_first_of("-=+?") == 0;
    if (before.ends_with('$') || (before.ends_with("${") && !has_default)) {
      read.insert(name);
    } else if (!after.starts_with("=$" + name) && !after.starts_with(": ")) {
      provided.insert(name);
    }
  }
  std::erase_if(read, [&](const std::string& name) { return provided.contains(name); });
  return read;
}

}  // namespace gauntlet::matrix
