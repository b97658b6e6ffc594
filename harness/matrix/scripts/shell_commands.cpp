#include "matrix/scripts/shell_commands.hpp"

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::size_t name_length(std::string_view text) {
  const auto is_in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return std::ranges::find_if_not(text, is_in_name) - text.begin();
}

// Up to and with the bracket that closes the first one, or all of it.
std::size_t bracketed_length(std::string_view text, char open, char close) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == open) ++depth;
    if (text[at] == close && --depth == 0) return at + 1;
  }
  return text.size();
}

// Moves one letter from `rest` to `word`, or the mark for a whole $NAME, ${NAME} or ${{ name }}.
void take_letter(std::string_view& rest, std::string& word) {
  const bool has_braces = rest.starts_with("${");
  const std::size_t length = has_braces            ? bracketed_length(rest, '{', '}')
                             : rest.front() == '$' ? 1 + name_length(rest.substr(1))
                                                   : 1;
  if (length == 1) {
    word += rest.front();
  } else if (rest.starts_with("${{")) {
    word += trim(rest.substr(3, length - 5)) == "cell.dir" ? cell_folder_mark : unknown_text_mark;
  } else {
    const std::string_view inside = rest.substr(has_braces ? 2 : 1);
    word +=
        inside.substr(0, name_length(inside)) == "GAUNTLET_CELL_DIR" ? cell_folder_mark : unknown_text_mark;
  }
  rest.remove_prefix(length);
}

class ShellScanner {
 public:
  ShellScanner(std::string_view& rest, std::vector<ShellCommand>& commands, bool is_conditional,
               std::size_t depth)
      : rest_(rest), commands_(commands), blocks_{{is_conditional}}, depth_(depth) {}

  // To the end of the text, or of the `$(...)` that it starts in.
  void scan() {
    while (!rest_.empty() && !is_closed_) {
      if (skip(" ") || skip("\t") || skip("\r") || skip("\\\n")) continue;
      if (rest_.front() == '#') {
        advance(rest_.find('\n'));
      } else if (!scan_operator() && !scan_redirection()) {
        add_word(read_word());
      }
    }
    end_command();
  }

 private:
  static constexpr std::size_t deepest = 16;  // of the blocks and substitutions that are followed

  // The script itself, or a compound command in it.
  struct Block {
    bool is_conditional = false;
    bool is_subshell = false;
    bool may_skip_list = false;  // the rest of the current `a && b || c` need not run
    bool is_loop = false;
    bool is_in_condition = false;  // between `if` and `then`, say
    std::pair<int, int> branch{};
    std::string function{};
    std::size_t first_command = 0;
  };

  void advance(std::size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }

  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    advance(text.size());
    return true;
  }

  bool is_conditional() const { return blocks_.back().is_conditional || blocks_.back().may_skip_list; }

  void open_block(bool has_condition, bool is_subshell = false) {
    const bool is_function = std::exchange(function_follows_, false);
    blocks_.push_back({has_condition || is_function || is_conditional(), is_subshell});
    blocks_.back().branch.first = place();
    blocks_.back().first_command = commands_.size();
    if (is_function) blocks_.back().function = function_name_;
  }

  void close_block() {
    pipeline_start_ = std::min(pipeline_start_, blocks_.back().first_command);
    blocks_.pop_back();
  }

  // Tells one place in the script from another.
  int place() const { return static_cast<int>(rest_.size()); }

  void catch_pipeline() {
    // Each command is marked once, however deep the nesting.
    for (std::size_t end = commands_.size(); end > pipeline_start_ && !commands_[end - 1].is_caught; --end)
      commands_[end - 1].is_caught = true;
  }

  void end_command() {
    if (command_.words.empty()) return;
    command_.is_conditional = is_conditional();
    command_.pipeline = pipeline_;
    for (const Block& block : std::span(blocks_).last(std::min(blocks_.size(), deepest))) {
      command_.is_in_loop = command_.is_in_loop || block.is_loop;
      command_.is_caught = command_.is_caught || block.is_in_condition;
      if (!block.function.empty()) command_.function = block.function;
      command_.branches.push_back(block.branch);
    }
    commands_.push_back(std::exchange(command_, {}));
  }

  bool is_in_double_brackets() const {
    return !command_.words.empty() && command_.words.front().text == "[[" &&
           command_.words.back().text != "]]";
  }

  bool scan_operator() {
    if (rest_.starts_with("&>") || std::string_view(";&|()\n").find(rest_.front()) == std::string_view::npos)
      return false;
    if (is_in_double_brackets()) {
      advance(1);
    } else if (rest_.starts_with("((")) {
      advance(bracketed_length(rest_, '(', ')'));
    } else if (skip("()")) {
      function_name_ = std::exchange(command_, {}).program();
      function_follows_ = true;
    } else {
      const bool is_test = is_one_of(command_.program(), {"test", "[", "[["});
      end_command();
      scan_separator(is_test);
    }
    return true;
  }

  void scan_separator(bool follows_test) {
    if (rest_.starts_with("||") || (rest_.starts_with('&') && !rest_.starts_with("&&"))) catch_pipeline();
    if (!list_goes_on_ && (rest_.starts_with("||") || !rest_.starts_with('|'))) {
      pipeline_ = place();
      pipeline_start_ = commands_.size();
    }
    if (rest_.starts_with(";;")) ++blocks_.back().branch.second;
    if (rest_.starts_with("||") || rest_.starts_with("&&")) {
      if (rest_.front() == '|' || follows_test) blocks_.back().may_skip_list = true;
      advance(2);
      list_goes_on_ = true;
    } else if (skip("|&") || skip("|")) {
      list_goes_on_ = true;
    } else if (skip("(")) {
      open_block(false, true);
    } else if (skip(")")) {
      is_closed_ = depth_ > 0 && blocks_.size() == 1;
      if (blocks_.back().is_subshell) close_block();  // otherwise it ends a pattern of `case`
    } else {
      const bool ends_line = rest_.front() == '\n';
      advance(1);
      if (ends_line) skip_here_documents();
      if (!list_goes_on_) blocks_.back().may_skip_list = false;
    }
  }

  bool scan_redirection() {
    const std::string_view sign = rest_.substr(0, rest_.find_first_not_of("<>&|"));
    if (sign.empty()) return false;
    advance(sign.size());
    if (sign == "<<") skip("-");
    advance(rest_.find_first_not_of(" \t"));
    ShellWord target = read_word();
    target.is_output = sign.find('>') != std::string_view::npos;
    if (sign == "<<") here_documents_.push_back(target.text);
    if (target.is_output) command_.words.push_back(std::move(target));
    return true;
  }

  void skip_here_documents() {
    for (const std::string& last_line : std::exchange(here_documents_, {})) {
      for (bool has_ended = false; !has_ended && !rest_.empty();) {
        const std::string_view line = rest_.substr(0, rest_.find('\n'));
        has_ended = trim(line) == last_line;
        advance(line.size() + 1);
      }
    }
  }

  void add_word(ShellWord word) {
    list_goes_on_ = false;
    if (function_follows_ && command_.words.size() == 1)  // as in `function NAME {`
      function_name_ = std::exchange(command_, {}).program();
    const std::string_view keyword = command_.words.empty() ? std::string_view(word.text) : "";
    if (is_one_of(keyword, {"if", "while", "until", "{", "for", "select", "case"})) {
      open_block(keyword != "{");
      blocks_.back().is_loop = is_one_of(keyword, {"while", "until", "for", "select"});
    }
    if (is_one_of(keyword, {"elif", "else"})) ++blocks_.back().branch.second;
    if (is_one_of(keyword, {"if", "elif", "while", "until", "then", "do"}))
      blocks_.back().is_in_condition = keyword != "then" && keyword != "do";
    if (is_one_of(keyword, {"if", "while", "until", "{", "then", "elif", "else", "do", "!"})) return;
    if (keyword == "function") {
      function_follows_ = true;
    } else if (!is_one_of(keyword, {"fi", "done", "esac", "}"})) {
      command_.words.push_back(std::move(word));
    } else if (blocks_.size() > 1) {
      close_block();
    }
  }

  ShellWord read_word() {
    ShellWord word;
    bool in_double_quotes = false;
    while (!rest_.empty()) {
      const char letter = rest_.front();
      if (!in_double_quotes && std::string_view(" \t\r\n;&|()<>").find(letter) != std::string_view::npos)
        break;
      if (skip("\\\n")) continue;
      if (skip("\"")) {
        in_double_quotes = !in_double_quotes;
      } else if (letter == '`' || (letter == '\'' && !in_double_quotes)) {
        const std::string_view inside = rest_.substr(1, rest_.find(letter, 1) - 1);
        word.text += letter == '`' ? std::string(1, unknown_text_mark) : with_marks(inside);
        advance(inside.size() + 2);
      } else if (rest_.starts_with("$(")) {
        scan_substitution();
        word.text += unknown_text_mark;
      } else {
        if (!in_double_quotes && (letter == '*' || letter == '?' || letter == '{')) word.has_wildcard = true;
        if (letter == '\\' && rest_.size() > 1) advance(1);
        take_letter(rest_, word.text);
      }
    }
    return word;
  }

  void scan_substitution() {
    if (rest_.starts_with("$((") || depth_ == deepest) return advance(bracketed_length(rest_, '(', ')'));
    advance(2);
    ShellScanner(rest_, commands_, is_conditional(), depth_ + 1).scan();
  }

  std::string_view& rest_;
  std::vector<ShellCommand>& commands_;
  std::vector<Block> blocks_;
  std::size_t depth_;  // of `$(...)`
  int pipeline_ = place();
  std::size_t pipeline_start_ = commands_.size();
  std::string function_name_;
  ShellCommand command_;
  std::vector<std::string> here_documents_;  // the last line of each that starts after this line
  bool function_follows_ = false;
  bool list_goes_on_ = false;  // a line break after `||`, `&&` or `|` ends nothing
  bool is_closed_ = false;
};

}  // namespace

std::string_view ShellCommand::program() const {
  for (const ShellWord& word : words) {
    const std::string_view text = word.text;
    const bool is_assignment = text.substr(name_length(text)).starts_with('=');
    if (word.is_output || is_assignment || is_one_of(text, {"sudo", "command", "env", "exec", "time"}))
      continue;
    return text.substr(text.rfind('/') + 1);
  }
  return {};
}

bool ShellCommand::follows(const ShellCommand& earlier) const {
  const auto [mine, its] = std::ranges::mismatch(branches, earlier.branches);
  const bool is_other_branch =
      mine != branches.end() && its != earlier.branches.end() && mine->first == its->first;
  return pipeline != earlier.pipeline && !is_other_branch;
}

std::vector<ShellCommand> shell_commands(std::string_view script) {
  std::vector<ShellCommand> commands;
  ShellScanner(script, commands, false, 0).scan();
  return commands;
}

std::string with_marks(std::string_view text) {
  std::string marked;
  while (!text.empty()) take_letter(text, marked);
  return marked;
}

std::vector<ShellCommand> commands_of(const Suite& suite) {
  if (!suite.run) return {};
  if (suite.run->words.empty()) return shell_commands(suite.run->script);
  ShellCommand listed;
  for (const std::string& word : suite.run->words) listed.words.push_back({with_marks(word)});
  return {listed};
}

}  // namespace gauntlet::matrix
