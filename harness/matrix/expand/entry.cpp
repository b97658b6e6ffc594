#include "matrix/expand/entry.hpp"

#include "model/text.hpp"

namespace gauntlet::matrix {

BlockEntry::BlockEntry(const MatrixBlock& block, const Axes& entry, Budget& budget) {
  for (const auto& wanted : entry) {
    const MatrixAxis* axis = block.find(wanted->axis);
    if (axis == nullptr) {
      additions.push_back(wanted);
      continue;
    }
    budget.spend_steps(static_cast<double>(axis->values.size()), wanted->position);
    covering::RowPattern::Term term{static_cast<int>(axis - block.axes.data())};
    for (int index = 0; index < std::ssize(axis->values); ++index) {
      if (matches(wanted->value, axis->values[index]->value)) term.values.push_back(index);
    }
    pattern.terms.push_back(std::move(term));
  }
}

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

void refuse_empty_matrix(const Matrix& matrix) {
  throw InputError(matrix.position, "'exclude' leaves this matrix no cell");
}

}  // namespace gauntlet::matrix
