#include "report/terminal/screen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "model/text.hpp"

namespace gauntlet::report {
namespace {

// How many of a section's first items are shown, and how many of those in full.
struct ScreenShare {
  std::size_t shown = 0;
  std::size_t in_full = 0;
};

Screen draw_screen(const std::vector<ScreenSection>& sections, const std::vector<ScreenShare>& shares) {
  Screen screen;
  for (std::size_t at = 0; at < sections.size(); ++at) {
    const ScreenSection& section = sections[at];
    const auto [shown, in_full] = shares[at];
    if (shown > 0) screen.text += section.heading;
    for (std::size_t index = 0; index < shown; ++index) {
      const auto& [text, brief] = section.items[index];
      const bool is_cut = index >= in_full && !brief.empty() && brief != text;
      screen.text += is_cut ? brief : text;
      screen.is_whole = screen.is_whole && !is_cut;
    }
    if (shown == section.total) continue;
    screen.is_whole = false;
    screen.text += shown == 0
                       ? fmt::format("\nNot shown: {}\n", counted(section.total, section.noun))
                       : fmt::format("... and {}\n", counted(section.total - shown, "more " + section.noun));
  }
  return screen;
}

}  // namespace

Screen fit_on_screen(const std::vector<ScreenSection>& sections, std::size_t most_lines) {
  const auto fits = [&](const std::vector<ScreenShare>& choice) {
    return std::cmp_less_equal(std::ranges::count(draw_screen(sections, choice).text, '\n'), most_lines);
  };
  std::vector<ScreenShare> shares;
  shares.reserve(sections.size());
  for (const ScreenSection& section : sections)
    shares.push_back({section.items.size(), section.items.size()});
  if (fits(shares)) return draw_screen(sections, shares);

  std::ranges::fill(shares, ScreenShare{});
  const auto raise = [&](std::size_t& count, std::size_t limit) {
    if (count == limit) return;
    ++count;
    if (!fits(shares)) --count;
  };
  std::vector<std::size_t> order(sections.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t at) { return sections[at].urgency; });
  // A few items of each kind say more than all the details of one, and those more than further items.
  constexpr std::size_t brief_rounds = 4;
  for (std::size_t round = 0; round < most_lines; ++round) {
    for (const std::size_t at : order) {
      if (round >= brief_rounds) raise(shares[at].in_full, shares[at].shown);
    }
    for (const std::size_t at : order) {
      if (round % sections[at].pace == 0) raise(shares[at].shown, sections[at].items.size());
    }
  }
  return draw_screen(sections, shares);
}

}  // namespace gauntlet::report
