#include "covering/constructions.hpp"

#include <bit>
#include <cstdint>
#include <optional>
#include <span>

namespace gauntlet::covering {
namespace {

// Its elements are polynomials over a prime, written as numbers in that base.
class FiniteField {
 public:
  // There is one only where the order is a power of a prime.
  static std::optional<FiniteField> of_order(int order) {
    int prime = 2;
    while (order % prime != 0) ++prime;
    int rest = order;
    while (rest % prime == 0) rest /= prime;
    return rest == 1 ? std::optional(FiniteField(order, prime)) : std::nullopt;
  }

  int order() const { return order_; }

  int add(int left, int right) const {
    int sum = 0;
    for (int place = 1; place < order_; place *= prime_)
      sum += (left / place + right / place) % prime_ * place;
    return sum;
  }

  int multiply(int left, int right) const {
    return left == 0 || right == 0 ? 0 : powers_[(logarithms_[left] + logarithms_[right]) % (order_ - 1)];
  }

 private:
  FiniteField(int order, int prime) : order_(order), prime_(prime), logarithms_(order) {
    for (int overflow = 1; !generates(overflow);) ++overflow;
  }

  // Whether the powers of x are all elements but zero, if the first power that is too high equals this.
  bool generates(int overflow) {
    powers_.clear();
    int element = 1;
    do {
      logarithms_[element] = static_cast<int>(powers_.size());
      powers_.push_back(element);
      const int shifted = element * prime_;
      element = shifted % order_;
      for (int carry = shifted / order_; carry > 0; --carry) element = add(element, overflow);
    } while (element != 1 && std::ssize(powers_) < order_);
    return std::ssize(powers_) == order_ - 1;
  }

  int order_;
  int prime_;
  std::vector<int> powers_;
  std::vector<int> logarithms_;
};

std::vector<Row> product_of(std::span<const int> sizes) {
  std::vector<Row> rows{{}};
  for (const int size : sizes) {
    std::vector<Row> longer;
    for (const Row& row : rows) {
      for (int value = 0; value < size; ++value) longer.emplace_back(row).push_back(value);
    }
    rows = std::move(longer);
  }
  return rows;
}

// Optimal for one column more than the strength: the last is a checksum of the others.
std::vector<Row> checksum_array(const std::vector<int>& sizes) {
  std::vector<Row> rows = product_of(std::span(sizes).first(sizes.size() - 1));
  for (Row& row : rows) {
    int sum = 0;
    for (const int value : row) sum += value;
    row.push_back(sum % sizes.back());
  }
  return rows;
}

// Kleitman and Spencer's, optimal for pairs of two-valued columns: below a row of zeros, the columns are
// different sets of just over half the rows, so any two meet and neither holds the other.
std::vector<Row> two_valued_array(std::size_t columns) {
  for (int height = 4;; ++height) {
    std::vector<Row> rows(height);
    for (unsigned set = 0; set < 1U << (height - 1); ++set) {
      if (std::popcount(set) != (height + 1) / 2) continue;
      for (int at = 0; at < height; ++at) rows[at].push_back(static_cast<int>((set >> at) & 1));
      if (rows.front().size() == columns) return rows;
    }
  }
}

// Bush's orthogonal array: a row for each polynomial of a degree below the strength, holding its value at
// each element and then its leading coefficient.
std::vector<Row> orthogonal_array(const std::vector<int>& sizes, int strength, const FiniteField& field) {
  std::vector<Row> rows;
  for (const Row& coefficients : product_of(std::vector(strength, field.order()))) {
    Row& row = rows.emplace_back(sizes.size(), unset);
    for (int column = 0; column < std::ssize(sizes) && column <= field.order(); ++column) {
      int value = coefficients.front();
      for (int degree = 1; degree < strength && column < field.order(); ++degree)
        value = field.add(field.multiply(value, column), coefficients[degree]);
      if (value < sizes[column]) row[column] = value;
    }
  }
  return rows;
}

}  // namespace

std::vector<std::vector<Row>> constructed_arrays(const std::vector<int>& sizes, int strength) {
  if (strength == 1) return {};
  if (std::ssize(sizes) == strength + 1) return {checksum_array(sizes)};
  if (strength == 2 && sizes.front() == 2) return {two_valued_array(sizes.size())};

  std::int64_t least_rows = 1;
  for (int column = 0; column < strength; ++column) least_rows *= sizes[column];
  // A larger field has more columns, and spare entries that can serve the columns beyond those.
  constexpr std::size_t most_fields = 2;
  std::vector<std::vector<Row>> arrays;
  for (int order = std::max(sizes[1], strength); arrays.size() < most_fields; ++order) {
    std::int64_t rows = 1;
    for (int column = 0; column < strength && rows <= 2 * least_rows; ++column) rows *= order;
    if (rows > 2 * least_rows) break;
    const auto field = FiniteField::of_order(order);
    if (!field) continue;
    arrays.push_back(orthogonal_array(sizes, strength, *field));
    if (order + 1 >= std::ssize(sizes)) break;
  }
  return arrays;
}

}  // namespace gauntlet::covering
