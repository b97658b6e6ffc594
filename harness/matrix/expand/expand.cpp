#include "matrix/expand/expand.hpp"

#include <algorithm>
#include <limits>

#include "matrix/expand/cover.hpp"
#include "matrix/expand/entry.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

// A combination of a block's values is known by its index in their product.
using Index = std::uint32_t;

// The combinations that an `exclude` or `include` entry matches. Listing them costs only their number,
// where testing each combination against each entry would cost the product of both.
class EntryMatch {
 public:
  EntryMatch(const MatrixBlock& block, const Axes& entry, Budget& budget)
      : block_(&block), entry_(block, entry, budget) {
    double count = 1;
    for (const MatrixAxis& axis : block.axes) count *= static_cast<double>(choices(axis));
    budget.spend_steps(count * static_cast<double>(1 + additions().size()), entry.front()->position);
    for (const auto& addition : additions()) budget.spend_on_value(*addition, count);
  }

  // The entry's values for other axes than the block's.
  const Axes& additions() const { return entry_.additions; }

  std::vector<Index> combinations() const {
    if (block_->axes.empty() ||
        std::ranges::any_of(entry_.pattern.terms, [](const auto& term) { return term.values.empty(); }))
      return {};
    std::vector<Index> indices{0};
    for (const MatrixAxis& axis : block_->axes) {
      const auto size = static_cast<Index>(axis.values.size());
      if (size == 1) continue;
      const covering::RowPattern::Term* term = term_for(axis);
      const std::size_t count = choices(axis);
      std::vector<Index> longer;
      longer.reserve(indices.size() * count);
      for (const Index start : indices) {
        for (Index choice = 0; choice < count; ++choice) {
          longer.push_back(start * size + (term == nullptr ? choice : term->values[choice]));
        }
      }
      indices = std::move(longer);
    }
    return indices;
  }

 private:
  const covering::RowPattern::Term* term_for(const MatrixAxis& axis) const {
    return entry_.pattern.term_for(static_cast<int>(&axis - block_->axes.data()));
  }

  std::size_t choices(const MatrixAxis& axis) const {
    const covering::RowPattern::Term* term = term_for(axis);
    return term == nullptr ? axis.values.size() : term->values.size();
  }

  const MatrixBlock* block_;
  BlockEntry entry_;
};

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

// The suites for which `is_whole` holds are expanded fully.
std::vector<Cell> expand_suites(const MatrixFile& file, const Coverage& coverage, const auto& is_whole) {
  Budget budget;
  std::vector<std::vector<BlockExpansion>> expansions(file.suites.size());
  std::size_t inclusions = 0;
  for (std::size_t index = 0; index < file.suites.size(); ++index) {
    if (!is_whole(*file.suites[index].suite)) continue;
    for (const MatrixBlock& block : file.suites[index].matrix.blocks) {
      expansions[index].emplace_back(block, budget);
      inclusions += block.include.size();
    }
  }

  std::vector<Cell> cells;
  cells.reserve(budget.cells() + inclusions);
  for (std::size_t index = 0; index < file.suites.size(); ++index) {
    const SuiteDefinition& definition = file.suites[index];
    const Matrix& matrix = definition.matrix;
    const std::size_t first = cells.size();
    if (!is_whole(*definition.suite)) {
      add_covering_cells(definition, coverage, budget, cells);
      drop_repeats(cells, first);
      continue;
    }
    for (const BlockExpansion& block : expansions[index]) block.add_cells(definition.suite->name, cells);
    if (cells.size() == first) refuse_empty_matrix(matrix);
    // The cells of one product differ anyway.
    if (matrix.blocks.size() > 1 || !matrix.blocks.front().include.empty()) drop_repeats(cells, first);
  }
  return cells;
}

}  // namespace

std::vector<Cell> expand(const MatrixFile& file) {
  return expand_suites(file, {}, [](const Suite&) { return true; });
}

std::vector<Cell> expand(const MatrixFile& file, const Coverage& coverage) {
  const bool only_ids = !coverage.only.empty() && std::ranges::all_of(coverage.only, &Condition::is_cell_id);
  return expand_suites(file, coverage,
                       [&](const Suite& suite) { return coverage.strength_for(suite) == 0 && !only_ids; });
}

}  // namespace gauntlet::matrix
