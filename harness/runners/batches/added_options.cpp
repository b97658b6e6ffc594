#include "runners/batches/added_options.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "model/text.hpp"
#include "runners/command_words.hpp"

namespace gauntlet::runners::batches {
namespace {

struct LastCommand {
  std::size_t end = 0;  // of its last word
  bool has_redirection = false;
  bool has_pipe = false;
};

// Any text gives some answer. Where that is wrong, the runner gives no list, and the user is told.
class ScriptScanner {
 public:
  explicit ScriptScanner(std::string_view script) : script_(script) {
    while (at_ < script_.size()) {
      if (skip(" ") || skip("\t") || skip("\r") || skip("\\\n")) continue;
      if (script_[at_] == '#') {
        skip_to('\n');
      } else if (!scan_redirection() && !scan_separator()) {
        scan_word();
      }
    }
  }

  const LastCommand& last_command() const { return last_; }
  bool uses_arguments() const { return uses_arguments_; }

 private:
  bool is_at(std::string_view text) const { return script_.substr(at_).starts_with(text); }
  void advance(std::size_t count) { at_ = std::min(at_ + count, script_.size()); }
  void skip_to(char letter) { at_ = std::min(script_.find(letter, at_), script_.size()); }

  bool skip(std::string_view text) {
    if (!is_at(text)) return false;
    advance(text.size());
    return true;
  }

  // One letter, or all of a quotation or a substitution.
  void skip_piece(int nesting = 0) {
    constexpr int deepest = 64;
    uses_arguments_ = uses_arguments_ || is_at("$@") || is_at("${@}");
    if (skip("\\") || nesting == deepest) return advance(1);
    if (skip("'")) {
      skip_to('\'');
    } else if (skip("\"")) {
      while (at_ < script_.size() && !is_at("\""))
        is_at("'") || is_at("(") ? advance(1) : skip_piece(nesting + 1);
    } else if (skip("`")) {
      skip_to('`');
    } else if (skip("$(") || skip("(")) {
      while (at_ < script_.size() && !is_at(")")) skip_piece(nesting + 1);
    } else if (skip("${")) {
      skip_to('}');
    }
    advance(1);
  }

  std::string_view read_word() {
    const std::size_t start = at_;
    do {
      skip_piece();
    } while (at_ < script_.size() && !is_at("\\\n") &&
             std::string_view(" \t\r\n;&|()<>").find(script_[at_]) == std::string_view::npos);
    return script_.substr(start, at_ - start);
  }

  void scan_word() {
    static constexpr std::array block_starts{"{", "if", "for", "while", "until", "case"};
    static constexpr std::array block_ends{"}", "fi", "done", "esac"};
    const std::string_view word = read_word();
    list_goes_on_ = false;
    if (std::exchange(is_at_command_, false)) {
      if (std::ranges::find(block_ends, word) != block_ends.end()) return close_block();
      is_in_last_ = !ignored_depth_;
      if (is_in_last_) last_ = {};
      if (std::ranges::find(block_starts, word) != block_starts.end()) ++depth_;
      is_at_command_ = word == "{" || word == "then" || word == "else" || word == "do";
    }
    if (is_in_last_) last_.end = at_;
  }

  void close_block() {
    --depth_;
    is_at_command_ = is_in_last_ = false;
    if (ignored_depth_ > depth_) ignored_depth_.reset();
  }

  bool scan_redirection() {
    const bool is_output = is_at(">") || is_at("&>");
    if (!is_output && !is_at("<")) return false;
    const bool is_here_document = is_at("<<") && !is_at("<<<");
    at_ = std::min(script_.find_first_not_of("<>&|- \t", at_), script_.size());
    std::string target(read_word());
    std::erase_if(target, [](char letter) { return letter == '\'' || letter == '"' || letter == '\\'; });
    if (is_here_document) here_documents_.push_back(target);
    if (is_in_last_) last_ = {at_, last_.has_redirection || is_output};
    return true;
  }

  bool scan_separator() {
    if (skip(")")) {
      close_block();
      return true;
    }
    if (skip("(")) {
      ++depth_;
    } else if (is_at("|")) {
      last_.has_pipe = last_.has_pipe || (!is_at("||") && !ignored_depth_);
      advance(is_at("||") || is_at("|&") ? 2 : 1);
      ignored_depth_ = ignored_depth_.value_or(depth_);
      list_goes_on_ = true;
    } else if (skip("\n")) {
      skip_here_documents();
      if (!list_goes_on_ && ignored_depth_ == depth_) ignored_depth_.reset();
    } else if (skip(";") || skip("&")) {
      if (ignored_depth_ == depth_) ignored_depth_.reset();
    } else {
      return false;
    }
    is_at_command_ = true;
    is_in_last_ = false;
    return true;
  }

  void skip_here_documents() {
    for (const std::string& last_line : std::exchange(here_documents_, {})) {
      for (bool has_ended = false; !has_ended && at_ < script_.size(); advance(1)) {
        const std::size_t start = at_;
        skip_to('\n');
        has_ended = trim(script_.substr(start, at_ - start)) == last_line;
      }
    }
  }

  std::string_view script_;
  std::size_t at_ = 0;
  LastCommand last_;
  int depth_ = 0;
  std::optional<int> ignored_depth_;         // of the `|` or `||` that the present command follows
  std::vector<std::string> here_documents_;  // the last line of each that starts after this line
  bool is_at_command_ = true;
  bool is_in_last_ = false;
  bool list_goes_on_ = false;  // a line break after `|` or `||` ends nothing
  bool uses_arguments_ = false;
};

std::string script_with_arguments(std::string script) {
  const ScriptScanner scanner(script);
  const LastCommand last = scanner.last_command();
  if (scanner.uses_arguments() || last.end == 0) return script;
  if (!last.has_redirection || last.has_pipe) return script.insert(last.end, R"( "$@")");
  return "exec 97>&1; " + script.insert(last.end, R"( "$@" >&97 2>&97 97>&-)");
}

}  // namespace

std::vector<std::string> words_with_options(Command command, const std::vector<std::string>& options) {
  const bool is_script = command.words.empty();
  if (is_script) command.script = script_with_arguments(std::move(command.script));
  std::vector<std::string> words = command_words(command);
  if (is_script) words.emplace_back("bash");  // its $0
  words.insert(words.end(), options.begin(), options.end());
  return words;
}

std::string command_text(const Command& command) {
  return command.words.empty() ? command.script : join(command.words, " ");
}

}  // namespace gauntlet::runners::batches
