#pragma once

// Fits lists of any length into a number of lines.

#include <string>
#include <vector>

namespace gauntlet::report {

struct ScreenItem {
  std::string text;     // whole lines
  std::string brief{};  // fewer of them, if it has a short form
};

struct ScreenSection {
  std::string heading{};  // "\nFindings:\n", or empty
  std::string noun{};     // for the line that counts the items that are left out
  int urgency = 0;        // sections with more get room first
  std::size_t pace = 1;   // it gets room for another item in every so many rounds

  std::vector<ScreenItem> items{};
  std::size_t total = 0;

  // Counts an item. Only the first few are made.
  void add(const auto& make_item) {
    constexpr std::size_t most_items = 20;
    ++total;
    if (items.size() < most_items) items.push_back(make_item());
  }
};

struct Screen {
  std::string text;
  bool is_whole = true;
};

// The sections in their order. Each takes at least the two lines that say how many items it has.
Screen fit_on_screen(const std::vector<ScreenSection>& sections, std::size_t most_lines);

}  // namespace gauntlet::report
