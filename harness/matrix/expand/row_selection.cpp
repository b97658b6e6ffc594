#include "matrix/expand/row_selection.hpp"

#include "matrix/file/value_paths.hpp"
#include "model/text.hpp"

namespace gauntlet::matrix {
namespace {

// Those of the axis and its keys that say `installed` or `present`.
std::vector<std::string> paths_to_discover(const AxisValue& value, const AxisMeanings& meanings) {
  std::vector<std::string> paths;
  for (Scalar& scalar : scalars_of(value)) {
    const bool is_present = equal_ignoring_case(scalar.text, "present");
    if (!is_present && !equal_ignoring_case(scalar.text, "installed")) continue;
    const std::string meaning = meaning_of(scalar.path, meanings);
    if (is_present ? meaning == "arch" : meaning == "cuda" || meaning == "nccl")
      paths.push_back(std::move(scalar.path));
  }
  return paths;
}

bool is_in_id(const AxisValue& value, const std::vector<std::string_view>& id_terms,
              const AxisMeanings& meanings) {
  if (paths_to_discover(value, meanings).empty()) return std::ranges::count(id_terms, value.id_term) > 0;
  const std::string start = scalar_axis(value.axis, "")->id_term;
  return std::ranges::any_of(id_terms, [&](std::string_view term) { return term.starts_with(start); });
}

Condition parse_term(std::string_view text, const std::string& suite, const AxisMeanings& meanings) {
  Condition term = Condition::parse(text);
  term.use_meanings(suite, meanings);
  return term;
}

bool term_may_hold(const Condition& term, const Cell& cell, const AxisMeanings& meanings) {
  const auto is_read = [&](const std::string& path) {
    const std::string named = term.axes().front();
    return equal_ignoring_case(path, named) || is_inside(path, named);
  };
  return term.holds(cell) || std::ranges::any_of(cell.axes, [&](const auto& value) {
           return std::ranges::any_of(paths_to_discover(*value, meanings), is_read);
         });
}

// One term of a condition, judged once for each value that it could read.
class RowTerm {
 public:
  RowTerm(const BlockRows& rows, const Suite& suite, const Condition& term)
      : holds_without_value_(term.holds({"", suite.name, {}})) {
    const std::string path = term.axes().front();
    for (const BlockRows::Key& key : rows.keys()) {
      if (find_value(key.values, path) == nullptr) continue;
      Source& source = sources_.emplace_back(Source{&key});
      for (const auto& value : key.values) {
        const bool has_path = find_value(*value, path) != nullptr;
        source.verdicts.push_back(
            has_path ? std::optional(term_may_hold(term, {"", suite.name, {value}}, suite.axis_meanings))
                     : std::nullopt);
      }
    }
  }

  void add_axes(std::vector<int>& axes) const {
    for (const Source& source : sources_) merge_axes(source.key->axes, axes);
  }

  bool fails(const covering::Row& row) const {
    for (const auto& [key, verdicts] : sources_) {
      if (!key->is_decided(row)) return false;
      const int choice = key->choice(row);
      if (choice != covering::unset && verdicts[choice].has_value()) return !*verdicts[choice];
    }
    return !holds_without_value_;
  }

 private:
  struct Source {
    const BlockRows::Key* key;
    std::vector<std::optional<bool>> verdicts{};
  };

  std::vector<Source> sources_;
  bool holds_without_value_;
};

}  // namespace

bool may_hold(const Condition& condition, const Cell& cell, const AxisMeanings& meanings) {
  const std::vector<std::string_view> terms = condition.term_texts();
  if (!condition.is_cell_id()) {
    return std::ranges::all_of(terms, [&](std::string_view term) {
      return term_may_hold(parse_term(term, cell.suite, meanings), cell, meanings);
    });
  }
  return condition.text().starts_with(cell.suite + "[") && terms.size() == cell.axes.size() &&
         std::ranges::all_of(cell.axes, [&](const auto& value) { return is_in_id(*value, terms, meanings); });
}

covering::RowCheck selection_check(const BlockRows& rows, const Suite& suite,
                                   const std::vector<Condition>& only) {
  std::vector<std::vector<RowTerm>> conditions;
  std::vector<int> axes;
  if (only.empty()) conditions.emplace_back();
  for (const Condition& condition : only) {
    if (condition.is_cell_id()) continue;
    std::vector<RowTerm>& terms = conditions.emplace_back();
    for (const std::string_view term : condition.term_texts())
      terms.emplace_back(rows, suite, parse_term(term, suite.name, suite.axis_meanings)).add_axes(axes);
  }
  return {std::move(axes), [conditions = std::move(conditions)](const covering::Row& row) {
            return std::ranges::all_of(conditions, [&](const std::vector<RowTerm>& terms) {
              return std::ranges::any_of(terms, [&](const RowTerm& term) { return term.fails(row); });
            });
          }};
}

std::vector<covering::Row> rows_with_id(const BlockRows& rows, const Suite& suite, const Condition& id) {
  const std::vector<std::string_view> terms = id.term_texts();
  std::vector<covering::Row> found{{}};
  for (const MatrixAxis& axis : rows.block().axes) {
    std::vector<covering::Row> longer;
    for (int value = 0; value < std::ssize(axis.values); ++value) {
      if (!is_in_id(*axis.values[value], terms, suite.axis_meanings)) continue;
      for (const covering::Row& start : found) longer.emplace_back(start).push_back(value);
    }
    found = std::move(longer);
  }
  std::erase_if(found, [&](const covering::Row& row) {
    return !may_hold(id, {"", suite.name, rows.values(row)}, suite.axis_meanings) ||
           !rows.solver({}).complete(row, row);
  });
  return found;
}

}  // namespace gauntlet::matrix
