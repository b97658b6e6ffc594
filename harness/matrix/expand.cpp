#include "matrix/expand.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "matrix/limits.hpp"
#include "model/text.hpp"

namespace gauntlet {
namespace {

// A combination of a block's values is known by its index in their product.
using Index = std::uint32_t;

// What all blocks of a file take together. Doubles, because a product may overflow any integer.
class Budget {
 public:
  void spend_cells(double count, const SourcePosition& position) {
    cells_ += count;
    if (cells_ <= limits::cells) return;
    throw InputError(
        position,
        fmt::format("this matrix brings the file to {:.15g} cells before 'exclude'; the limit is {}", cells_,
                    limits::cells));
  }

  void spend_on_value(const AxisValue& value, double cells) {
    bytes_ += cells * static_cast<double>(sizeof(Axes::value_type) + value.id_term.size());
    if (bytes_ <= limits::cell_bytes) return;
    throw InputError(value.position,
                     fmt::format("the cells would take more than {} GiB; use fewer or shorter axes",
                                 limits::cell_bytes >> 30));
  }

  void spend_steps(double count, const SourcePosition& position) {
    steps_ += count;
    if (steps_ <= limits::matching_steps) return;
    throw InputError(position, fmt::format("'exclude' and 'include' would take more than {} steps; "
                                           "split the matrix into a list of smaller ones",
                                           limits::matching_steps));
  }

  std::size_t cells() const { return static_cast<std::size_t>(cells_); }

 private:
  double cells_ = 0;
  double bytes_ = 0;
  double steps_ = 0;
};

// The combinations that an `exclude` or `include` entry matches. Listing them costs only their number,
// where testing each combination against each entry would cost the product of both.
class EntryMatch {
 public:
  EntryMatch(const MatrixBlock& block, const Axes& entry, Budget& budget) : block_(&block) {
    for (const auto& pattern : entry) {
      const MatrixAxis* axis = block.find(pattern->axis);
      if (axis == nullptr) {
        additions_.push_back(pattern);
        continue;
      }
      budget.spend_steps(static_cast<double>(axis->values.size()), pattern->position);
      std::vector<Index>& chosen = chosen_[axis];
      for (Index index = 0; index < axis->values.size(); ++index) {
        if (matches(pattern->value, axis->values[index]->value)) chosen.push_back(index);
      }
    }
    double count = 1;
    for (const MatrixAxis& axis : block.axes) count *= static_cast<double>(choices(axis));
    budget.spend_steps(count * static_cast<double>(1 + additions_.size()), entry.front()->position);
    for (const auto& addition : additions_) budget.spend_on_value(*addition, count);
  }

  // The entry's values for other axes than the block's.
  const Axes& additions() const { return additions_; }

  std::vector<Index> combinations() const {
    if (block_->axes.empty() ||
        std::ranges::any_of(chosen_, [](const auto& one) { return one.second.empty(); }))
      return {};
    std::vector<Index> indices{0};
    for (const MatrixAxis& axis : block_->axes) {
      const auto size = static_cast<Index>(axis.values.size());
      if (size == 1) continue;
      const auto chosen = chosen_.find(&axis);
      const std::size_t count = choices(axis);
      std::vector<Index> longer;
      longer.reserve(indices.size() * count);
      for (const Index start : indices) {
        for (Index choice = 0; choice < count; ++choice) {
          longer.push_back(start * size + (chosen == chosen_.end() ? choice : chosen->second[choice]));
        }
      }
      indices = std::move(longer);
    }
    return indices;
  }

 private:
  std::size_t choices(const MatrixAxis& axis) const {
    const auto chosen = chosen_.find(&axis);
    return chosen == chosen_.end() ? axis.values.size() : chosen->second.size();
  }

  const MatrixBlock* block_;
  std::map<const MatrixAxis*, std::vector<Index>> chosen_;
  Axes additions_;
};

// A later entry replaces what an earlier one added.
void add_values(const Axes& additions, std::size_t block_axes, Axes& axes) {
  for (const auto& addition : additions) {
    const auto earlier =
        std::find_if(axes.begin() + static_cast<std::ptrdiff_t>(block_axes), axes.end(),
                     [&](const auto& value) { return equal_ignoring_case(value->axis, addition->axis); });
    if (earlier == axes.end()) {
      axes.push_back(addition);
    } else {
      *earlier = addition;
    }
  }
}

// Making one checks the limits and builds no cell, so a file that is too large is refused at once.
class BlockExpansion {
 public:
  BlockExpansion(const MatrixBlock& block, Budget& budget) : block_(&block) {
    double product = block.axes.empty() && !block.include.empty() ? 0 : 1;
    for (const MatrixAxis& axis : block.axes) product *= static_cast<double>(axis.values.size());
    budget.spend_cells(product, block.position);
    product_ = static_cast<Index>(product);
    for (const MatrixAxis& axis : block.axes) {
      for (const auto& value : axis.values)
        budget.spend_on_value(*value, product / static_cast<double>(axis.values.size()));
    }
    for (const Axes& entry : block.exclude) exclusions_.emplace_back(block, entry, budget);
    for (const Axes& entry : block.include) inclusions_.emplace_back(block, entry, budget);
  }

  void add_cells(const std::string& suite, std::vector<Cell>& cells) const {
    std::vector<bool> excluded(product_);
    for (const EntryMatch& exclusion : exclusions_) {
      for (const Index index : exclusion.combinations()) excluded[index] = true;
    }
    std::vector<Axes> combinations = product_without(excluded);
    std::vector<const Axes*> unmatched;
    for (std::size_t entry = 0; entry < inclusions_.size(); ++entry) {
      std::vector<Index> matched = inclusions_[entry].combinations();
      std::erase_if(matched, [&](Index index) { return excluded[index]; });
      for (const Index index : matched)
        add_values(inclusions_[entry].additions(), block_->axes.size(), combinations[index]);
      if (matched.empty()) unmatched.push_back(&block_->include[entry]);
    }
    for (Index index = 0; index < product_; ++index) {
      if (!excluded[index]) cells.push_back(make_cell(suite, std::move(combinations[index])));
    }
    for (const Axes* entry : unmatched) cells.push_back(make_cell(suite, *entry));
  }

 private:
  std::vector<Axes> product_without(const std::vector<bool>& excluded) const {
    const std::vector<MatrixAxis>& axes = block_->axes;
    std::vector<Axes> combinations(product_);
    std::vector<std::size_t> odometer(axes.size());
    for (Index index = 0; index < product_; ++index) {
      if (!excluded[index]) {
        combinations[index].reserve(axes.size());
        for (std::size_t axis = 0; axis < axes.size(); ++axis)
          combinations[index].push_back(axes[axis].values[odometer[axis]]);
      }
      for (std::size_t axis = axes.size(); axis-- > 0;) {
        if (++odometer[axis] < axes[axis].values.size()) break;
        odometer[axis] = 0;
      }
    }
    return combinations;
  }

  const MatrixBlock* block_;
  Index product_ = 0;
  std::vector<EntryMatch> exclusions_;
  std::vector<EntryMatch> inclusions_;
};

// An open-addressed table of indices, because std::unordered_set's allocations would double the time.
void drop_repeats(std::vector<Cell>& cells, std::size_t first) {
  constexpr Index vacant = std::numeric_limits<Index>::max();
  std::vector<Index> table(4 * (cells.size() - first), vacant);
  auto kept = static_cast<Index>(first);
  for (std::size_t index = first; index < cells.size(); ++index) {
    const std::string& id = cells[index].id;
    std::size_t slot = stable_hash(id) % table.size();
    while (table[slot] != vacant && cells[table[slot]].id != id) slot = (slot + 1) % table.size();
    if (table[slot] != vacant) continue;
    if (index != kept) cells[kept] = std::move(cells[index]);
    table[slot] = kept++;
  }
  cells.resize(kept);
}

}  // namespace

std::vector<Cell> expand(const MatrixFile& file) {
  Budget budget;
  std::vector<std::vector<BlockExpansion>> expansions(file.suites.size());
  std::size_t inclusions = 0;
  for (std::size_t index = 0; index < file.suites.size(); ++index) {
    for (const MatrixBlock& block : file.suites[index].matrix.blocks) {
      expansions[index].emplace_back(block, budget);
      inclusions += block.include.size();
    }
  }

  std::vector<Cell> cells;
  cells.reserve(budget.cells() + inclusions);
  for (std::size_t index = 0; index < file.suites.size(); ++index) {
    const Matrix& matrix = file.suites[index].matrix;
    const std::size_t first = cells.size();
    for (const BlockExpansion& block : expansions[index])
      block.add_cells(file.suites[index].suite->name, cells);
    if (cells.size() == first) throw InputError(matrix.position, "'exclude' leaves this matrix no cell");
    // The cells of one product differ anyway.
    if (matrix.blocks.size() > 1 || !matrix.blocks.front().include.empty()) drop_repeats(cells, first);
  }
  return cells;
}

}  // namespace gauntlet
