#include "report/tables/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"

namespace gauntlet::report {
namespace {

constexpr std::size_t most_footnotes_of_entry = 8;

}  // namespace

Table::Table(const Grid& grid, const Layout& layout)
    : grid_(grid), layout_(layout), columns_(grouped_by(layout.columns, layout.cells)) {
  for (auto& [key, cells] : grouped_by(layout.rows, layout.cells)) rows_.push_back(std::move(cells));
}

std::vector<std::string> Table::heading() const {
  std::vector<std::string> texts;
  texts.reserve(layout_.rows.size() + columns_.size());
  for (const Dimension* dimension : layout_.rows) texts.push_back(dimension->name);
  for (const auto& [key, cells] : columns_) texts.push_back(column_heading(layout_, cells.front()));
  return texts;
}

std::vector<std::string> Table::row(std::size_t index) {
  std::vector<std::string> texts;
  texts.reserve(layout_.rows.size() + columns_.size());
  for (const Dimension* dimension : layout_.rows)
    texts.push_back(value_text(*dimension, rows_[index].front()));
  const auto entries = grouped_by(layout_.columns, rows_[index]);
  for (const auto& [key, all_cells] : columns_) {
    const auto found = entries.find(key);
    texts.push_back(found == entries.end() ? std::string(no_entry) : entry(found->second));
  }
  return texts;
}

std::string Table::entry(const Cells& cells) {
  MarkCounts counts{};
  std::vector<std::pair<Mark, std::uint32_t>> notes;
  for (const std::uint32_t cell : cells) {
    ++counts[static_cast<std::size_t>(grid_.marks[cell])];
    if (grid_.footnotes[cell] != 0) notes.emplace_back(grid_.marks[cell], grid_.footnotes[cell]);
  }
  std::ranges::sort(notes);
  notes.erase(std::ranges::unique(notes).begin(), notes.end());

  std::string text = entry_text(counts);
  for (std::size_t shown = 0; const auto& [mark, note] : notes) {
    if (++shown > most_footnotes_of_entry)
      return text + " and " + counted(notes.size() - most_footnotes_of_entry, "more reason");
    text += fmt::format(" [{}]", footnotes_.number_of(grid_.footnote_texts.texts()[note]));
  }
  return text;
}

std::vector<std::string> Table::footnotes() const {
  std::vector<std::string> lines;
  for (std::size_t number = 1; number < footnotes_.texts().size(); ++number)
    lines.push_back(fmt::format("[{}] {}", number, footnotes_.texts()[number]));
  return lines;
}

}  // namespace gauntlet::report
