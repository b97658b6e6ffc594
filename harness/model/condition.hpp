#pragma once

#include <compare>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/cell.hpp"

namespace gauntlet::inline model {

// Orders two numbers, versions (cu128 is 12.8) or architectures; anything else is unordered, even
// against itself. Digits joined by dots are versions, so 3.10 > 3.9. But two numbers compare as decimals
// if either has a sign, an exponent or a zero beside its point, so 0.25 < 0.5 and 1.05 < 1.1.
std::partial_ordering compare_values(std::string_view left, std::string_view right);

// Terms that must all hold, such as "python=3.11|3.12,cuda>=13", or the id of one cell.
class Condition {
 public:
  // Throws InputError.
  static Condition parse(std::string_view text);

  // In this suite's cells, values compare as their meaning says: 9.0 is sm_90 on an axis that means `arch`.
  void use_meanings(const std::string& suite, const AxisMeanings& meanings);

  bool holds(const Cell& cell) const;
  const std::string& text() const { return text_; }
  bool is_cell_id() const { return is_cell_id_; }

  // Views of each term's text. Those of an id are the `id_term`s of its cell.
  std::vector<std::string_view> term_texts() const;

  // Each axis or "axis.key" that a term names, once. A cell's id names none.
  std::vector<std::string> axes() const;

  // The first "axis=value" in an = or != term that none of these values is, or "". Axes that have no values
  // here, or get them from the cluster, are left out.
  enum class Sense { equal, different };
  std::string absent_value(const Axes& possible, Sense sense) const;

  // The first "axis=value" that a range can neither include nor exclude, such as "devices=all"; or "".
  std::string unordered_value(const Axes& possible) const;

 private:
  struct Term;
  using Terms = std::vector<std::shared_ptr<const Term>>;

  std::string text_;
  bool is_cell_id_ = false;
  Terms terms_;
  std::map<std::string, Terms> terms_by_suite_;  // the same terms, for suites whose `axes` bear on them
};

}  // namespace gauntlet::inline model
