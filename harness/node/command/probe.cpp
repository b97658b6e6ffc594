#include "node/command/probe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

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

// One fact a line, or several with spaces between. Other lines are warnings and the like.
std::map<std::string, std::string> facts_in(std::string_view output) {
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

// 3.12.4 is what `python: 3.12` asks for. PyTorch says only 12.8 for what a cell may call 12.8.1.
bool agrees(std::string_view axis, std::string_view named, std::string_view found) {
  if (equal_ignoring_case(named, found)) return true;
  if (axis == "arch") return Target::parse(named) && Target::parse(named) == Target::parse(found);
  if (axis == "gpu") return has_words(found, named);
  if (named.ends_with(".x") || named.ends_with(".*")) named.remove_suffix(2);
  const auto wanted = Version::parse_cuda(named);
  // 2.9.0+cu128, 3.14.0rc1 and 2.10.0.dev1 end where their numbers do.
  found = found.substr(0, found.find_first_not_of("0123456789.", found.starts_with("cu") ? 2 : 0));
  const auto real = Version::parse_cuda(found.substr(0, found.find_last_not_of('.') + 1));
  if (!wanted || !real) return false;
  return real->starts_with(*wanted) || (axis == "cuda" && real->size() == 2 && wanted->starts_with(*real));
}

// `python`, `python_version` and `python-version` are one thing.
const Value* value_named_like(const Axes& axes, const std::string& name) {
  if (const Value* exact = find_value(axes, name)) return exact;
  const auto stem = [](std::string_view word) {
    const std::string letters = folded(word);
    constexpr std::string_view ending = "version";
    return letters.substr(0, letters.size() - (letters.ends_with(ending) ? ending.size() : 0));
  };
  const auto found = std::ranges::find(axes, stem(name), [&](const auto& axis) { return stem(axis->axis); });
  return found == axes.end() ? nullptr : &(*found)->value;
}

}  // namespace

std::string take_probe_output(std::string_view output, const Job& job, Outcome& outcome) {
  const auto facts = facts_in(output);
  std::string shortfall;
  bool confirms_an_axis = false;
  for (const auto& [name, found] : facts) {
    outcome.observed[name] = found;
    outcome.declared.erase(name);
    const Value* value = value_named_like(job.cell.axes, name);
    if (value == nullptr) continue;
    confirms_an_axis = true;
    const std::string named = display_text(*value);
    const bool leaves_it_open = equal_ignoring_case(named, "all") || equal_ignoring_case(named, "auto");
    if (!leaves_it_open && !agrees(name, named, found)) {
      shortfall = fmt::format("the probe found {}={} where the cell names {}", name, found, named);
    }
  }
  if (!shortfall.empty()) return shortfall;
  if (!job.needs->cuda.empty() && !facts.contains("cuda") &&
      (job.suite->bundled_toolkit || !confirms_an_axis)) {
    return fmt::format("the probe printed no cuda=VERSION, so CUDA {} is not confirmed",
                       job.needs->cuda.text());
  }
  return facts.empty() ? "the probe printed no NAME=VALUE line" : "";
}

}  // namespace gauntlet::node
