#include "runners/gtest/test_parts.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cstring>

#include "model/text.hpp"
#include "runners/batches/output.hpp"

namespace gauntlet::runners::gtest {
namespace {

const LazyRE2 failure_wording{
    R"(^(?:Failed(?:\n|$)|Expected equality of these values:|Expected: |Value of: |The difference between )"
    R"(|Death test: |(?:Unknown )?C\+\+ exception |.*\) evaluates to false|Actual function call count )"
    R"(|\s*(?:Unexpected|Uninteresting) mock function call|Mock function called more times)"
    R"(|Parameterized test suite |Type parameterized test suite |All tests in the same test ))",
    RE2::Latin1};

std::string url_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned byte = static_cast<unsigned char>(text[at]);
    if (text[at] == '%' && at + 2 < text.size()) {
      std::from_chars(&text[at + 1], &text[at + 1] + 2, byte, 16);
      at += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

// As the printer begins it.
std::string printed(const TestPart& part, std::string_view kind) {
  const std::string file = part.file.empty() ? "unknown file" : part.file;
  return fmt::format("{}: {}\n{}", part.line < 0 ? file : fmt::format("{}:{}", file, part.line), kind,
                     part.message);
}

}  // namespace

TestPart parse_part(std::string_view fields) {
  TestPart part;
  for (const std::string_view field : split(fields, '&')) {
    const std::string_view value = field.substr(field.find('=') + 1);
    if (field.starts_with("file=")) part.file = url_decoded(value);
    if (field.starts_with("line=")) part.line = parse_number<int>(value).value_or(-1);
    if (field.starts_with("message=")) part.message = url_decoded(value).substr(0, batches::message_bytes);
  }
  return part;
}

PartsResult result_of(std::span<const TestPart> parts, std::string_view output) {
  const auto is_printed = [&](const std::string& text) {
    return output.find(text) != std::string_view::npos;
  };
  PartsResult result;
  TestCase& test = result.test;
  std::string unprinted;
  const std::string_view kept = batches::last_bytes(output);
  for (const TestPart& part : parts) {
    const std::string as_failure = printed(part, "Failure");
    // GoogleTest 1.10 prints no skips, but begins their messages so.
    const bool has_skip_word = (part.message + "\n").starts_with("Skipped\n");
    const bool is_skip = has_skip_word || is_printed(printed(part, "Skipped"));
    const bool is_failure =
        is_printed(as_failure) || (!is_skip && RE2::PartialMatch(part.message, *failure_wording));
    if (!is_failure && !is_skip && part.message.starts_with("Succeeded")) continue;
    if (is_failure && kept.find(as_failure) == std::string_view::npos) unprinted += as_failure + "\n";
    if (test.is_failure()) continue;
    if (is_failure || test.result == TestCase::Result::passed)
      test.message = printable(trim(part.message.substr(has_skip_word ? std::strlen("Skipped") : 0)));
    test.result = is_failure ? TestCase::Result::failed : TestCase::Result::skipped;
    result.is_doubtful = !is_failure && (result.is_doubtful || !is_skip);
    if (is_failure) {
      test.file = printable(part.file);
      test.line = std::max(part.line, 0);
    }
  }
  if (test.is_failure()) test.text = printable(unprinted.substr(0, batches::text_bytes).append(kept));
  return result;
}

std::string_view own_output(std::string_view output, const std::string& id) {
  const std::string start = "[ RUN      ] " + id + "\n";
  if (const std::size_t at = output.find(start); at != std::string_view::npos)
    output.remove_prefix(at + start.size());
  const std::string name = " ] " + id;
  for (std::size_t at = output.find(name); at != std::string_view::npos; at = output.find(name, at + 1)) {
    const std::string_view before = output.substr(0, at);
    const bool is_whole_name = output.substr(at + name.size(), 1).find_first_of(" ,\n") == 0;
    if (is_whole_name && (before.ends_with("[  FAILED ") || before.ends_with("[  SKIPPED")))
      return before.substr(0, before.rfind('['));
  }
  return output;
}

}  // namespace gauntlet::runners::gtest
