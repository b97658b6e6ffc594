#include "report/tables/grid.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "model/condition.hpp"
#include "model/ordered_groups.hpp"
#include "results/hardware.hpp"

namespace gauntlet::report {
namespace {

struct DimensionDraft {
  void set(std::size_t cell, std::size_t cells, std::string_view value) {
    of_cell.resize(cells);
    if (of_cell[cell] == 0) of_cell[cell] = values.number_of(value);
  }

  TextPool values;
  std::vector<std::uint32_t> of_cell;
  bool is_axis = false;
};

// Numbers, versions and architectures come first, by value. Words keep the order of the matrix file.
Dimension sorted_dimension(const std::string& name, DimensionDraft& draft) {
  const auto& texts = draft.values.texts();
  std::vector<std::uint32_t> order(texts.size());
  std::iota(order.begin(), order.end(), 0);
  const auto has_order = [&](std::uint32_t at) { return std::is_eq(compare_values(texts[at], texts[at])); };
  const auto is_less = [&](std::uint32_t left, std::uint32_t right) {
    return std::is_lt(compare_values(texts[left], texts[right]));
  };
  const auto words = std::stable_partition(order.begin() + 1, order.end(), has_order);
  if (!std::is_sorted(order.begin() + 1, words, is_less)) std::stable_sort(order.begin() + 1, words, is_less);

  if (name == unit_axis) {
    std::sort(words, order.end(), [&](std::uint32_t left, std::uint32_t right) {
      return strverscmp(texts[left].c_str(), texts[right].c_str()) < 0;
    });
  }

  Dimension dimension{.name = name, .of_cell = std::move(draft.of_cell), .describes_run = !draft.is_axis};
  std::vector<std::uint32_t> places(order.size());
  for (std::uint32_t place = 0; place < order.size(); ++place) {
    places[order[place]] = place;
    dimension.values.push_back(texts[order[place]]);
  }
  for (std::uint32_t& value : dimension.of_cell) value = places[value];
  return dimension;
}

}  // namespace

Grid::Grid(const results::RunRecord& record) : is_merged(!record.sources.empty()) {
  const std::size_t cells = record.cells.size();
  OrderedGroups<DimensionDraft> drafts;
  DimensionDraft& suites = drafts["suite"];
  suites.is_axis = true;
  for (std::size_t cell = 0; const results::CellResult& result : record.cells) {
    marks.push_back(mark_of(record.info_of(result), result));
    footnotes.push_back(footnote_texts.number_of(footnote_of(record.info_of(result), result)));
    suites.set(cell, cells, result.cell.suite);
    for (const auto& axis : result.cell.axes) {
      DimensionDraft& draft = drafts[axis->axis];
      draft.is_axis = true;
      draft.set(cell, cells, display_text(axis->value));
    }
    const auto& meanings = record.info_of(result).axis_meanings;
    if (const auto mapped = meanings.find(result.cell.suite); mapped != meanings.end()) {
      for (const char* meaning : {"gpu", "driver"}) {
        if (const Value* value = value_with_meaning(result.cell.axes, mapped->second, meaning))
          drafts[meaning].set(cell, cells, display_text(*value));
      }
    }
    ++cell;
  }

  // A cell's own `gpu` or `driver` axis stands.
  DimensionDraft& gpus = drafts["gpu"];
  DimensionDraft& drivers = drafts["driver"];
  for (std::size_t cell = 0; const auto& [gpu, driver] : results::hardware_of_cells(record)) {
    gpus.set(cell, cells, gpu);
    drivers.set(cell, cells, driver);
    for (const auto& [key, value] : record.info_of(record.cells[cell]).settings.labels)
      drafts["label." + key].set(cell, cells, value);
    ++cell;
  }
  for (auto& [name, draft] : drafts) dimensions.push_back(sorted_dimension(name, draft));
}

const Dimension* Grid::find(std::string_view name) const {
  const auto found = std::ranges::find(dimensions, name, &Dimension::name);
  return found == dimensions.end() ? nullptr : &*found;
}

}  // namespace gauntlet::report
