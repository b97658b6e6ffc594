#include "node/command/probe_facts.hpp"

#include <algorithm>
#include <cctype>

#include "model/text.hpp"

namespace gauntlet::node {
namespace {

bool is_fact(std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  const auto is_name_letter = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-.").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  return name.size() < word.size() && !name.empty() && std::ranges::all_of(name, is_name_letter);
}

}  // namespace

std::map<std::string, std::string> probe_facts(std::string_view output) {
  std::map<std::string, std::string> facts;
  for (const std::string_view untrimmed : split(output, '\n')) {
    const std::string_view line = trim(untrimmed);
    if (!is_fact(line)) continue;
    std::vector<std::string_view> words = split(line, ' ');
    std::erase(words, "");
    if (!std::ranges::all_of(words, is_fact)) words = {line};
    for (const std::string_view word : words) {
      facts[lower_case(word.substr(0, word.find('=')))] =
          printable(shortened(word.substr(word.find('=') + 1), 200));
    }
  }
  return facts;
}

}  // namespace gauntlet::node
