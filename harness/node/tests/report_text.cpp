#include "node/tests/report_text.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace gauntlet::node {
namespace {

constexpr std::size_t longest_test_name = 1000;
constexpr std::size_t longest_test_message = 1000;
constexpr std::size_t longest_test_text = 16 << 10;

bool is_inside_character(char byte) {
  return (byte & 0xc0) == 0x80;
}

// Both take a text that is longer than `limit`, and cut at a line end unless that loses over half.
std::string_view head_within(std::string_view text, std::size_t limit) {
  const std::size_t line_end = text.rfind('\n', limit);
  if (line_end != std::string_view::npos && line_end >= limit / 2) return text.substr(0, line_end);
  while (limit > 0 && is_inside_character(text[limit])) --limit;
  return text.substr(0, limit);
}

std::string_view tail_within(std::string_view text, std::size_t limit) {
  text.remove_prefix(text.size() - limit);
  if (const std::size_t line_end = text.find('\n'); line_end <= limit / 2) return text.substr(line_end + 1);
  while (!text.empty() && is_inside_character(text.front())) text.remove_prefix(1);
  return text;
}

}  // namespace

void cut_long_texts(TestCase& test) {
  for (std::string* name : {&test.class_name, &test.name, &test.file}) {
    if (name->size() > longest_test_name) *name = shortened(*name, longest_test_name) + hex_digest(*name);
  }
  if (test.message.size() > longest_test_message) {
    if (test.text.find(test.message) == std::string::npos)
      test.text.insert(0, test.text.empty() ? test.message : test.message + "\n");
    test.message = std::string(head_within(test.message, longest_test_message)) + "...";
  }
  if (test.text.size() <= longest_test_text) return;
  const std::string_view head = head_within(test.text, longest_test_text / 2);
  const std::string_view tail = tail_within(test.text, longest_test_text / 2);
  test.text = fmt::format("{}\n[{} left out]\n{}", head,
                          counted(test.text.size() - head.size() - tail.size(), "byte"), tail);
}

}  // namespace gauntlet::node
