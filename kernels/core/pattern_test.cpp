#include "core/pattern.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <set>

#include "protocol/catalogue.hpp"

namespace gauntlet::worker {
namespace {

Format format_of(const catalogue::DataType& type) {
  return {type.bytes, type.is_signed, type.exponent_bits};
}

// Rounds to the nearest value of the format, as a GPU would after each step.
long double rounded(Format format, long double value) {
  if (value == 0) return 0;
  const int exponent =
      std::max(std::ilogb(value), 1 - pattern::bias(format)) - (pattern::precision(format) - 1);
  return std::ldexp(std::nearbyint(std::ldexp(value, -exponent)), exponent);
}

long double combined(Operator op, long double left, long double right) {
  if (op == Operator::prod) return left * right;
  if (op == Operator::max) return std::max(left, right);
  return op == Operator::min ? std::min(left, right) : left + right;
}

// In a random tree, rounding at each node.
long double reduce_floats(const Dataset& data, std::uint64_t index, std::mt19937& random) {
  const long double scale = data.op == Operator::avg ? rounded(data.format, 1.0L / data.ranks) : 1;
  std::vector<long double> values;
  values.reserve(data.ranks);
  for (int rank = 0; rank < data.ranks; ++rank) {
    values.push_back(
        rounded(data.format, scale * float_value(data.format, element_bits(data, {.rank = rank}, index))));
  }
  while (values.size() > 1) {
    std::swap(values[random() % values.size()], values.back());
    const long double last = values.back();
    values.pop_back();
    long double& other = values[random() % values.size()];
    other = rounded(data.format, combined(data.op, other, last));
    EXPECT_LE(std::abs(other), 448);
  }
  return values.front();
}

template <typename Integer>
std::uint64_t reduce_integers(const Dataset& data, std::uint64_t index) {
  const auto input = [&](int rank) {
    return static_cast<Integer>(element_bits(data, {.rank = rank}, index));
  };
  Integer result = input(0);
  for (int rank = 1; rank < data.ranks; ++rank) {
    if (data.op == Operator::max) result = std::max(result, input(rank));
    if (data.op == Operator::min) result = std::min(result, input(rank));
    if (data.op == Operator::prod) __builtin_mul_overflow(result, input(rank), &result);
    if (data.op == Operator::sum) __builtin_add_overflow(result, input(rank), &result);
    if (data.op == Operator::avg && __builtin_add_overflow(result, input(rank), &result))
      ADD_FAILURE() << "overflow";
  }
  if (data.op == Operator::avg) result = static_cast<Integer>(result / static_cast<std::int64_t>(data.ranks));
  return static_cast<std::uint64_t>(result) & pattern::all_bits(data.format);
}

std::uint64_t reduce_any_integers(const Dataset& data, std::uint64_t index) {
  const bool is_signed = data.format.is_signed;
  if (data.format.bytes == 1)
    return (is_signed ? reduce_integers<std::int8_t> : reduce_integers<std::uint8_t>)(data, index);
  if (data.format.bytes == 4)
    return (is_signed ? reduce_integers<std::int32_t> : reduce_integers<std::uint32_t>)(data, index);
  return (is_signed ? reduce_integers<std::int64_t> : reduce_integers<std::uint64_t>)(data, index);
}

template <typename Check>
void for_each_dataset(std::initializer_list<int> rank_counts, const Check& check) {
  for (const auto& type : catalogue::data_types) {
    for (const Operator op : {Operator::sum, Operator::prod, Operator::max, Operator::min, Operator::avg}) {
      for (const int ranks : rank_counts) {
        SCOPED_TRACE(testing::Message() << type.name << " op " << static_cast<int>(op) << " ranks " << ranks);
        check(make_dataset(format_of(type), op, ranks, 42));
      }
    }
  }
}

TEST(Pattern, EveryReductionHasOneExactAnswerInAnyOrder) {
  std::mt19937 random(1);
  for_each_dataset({1, 2, 3, 4, 5, 7, 8, 24, 72, 256}, [&](const Dataset& data) {
    for (std::uint64_t index = 0; index < 40; ++index) {
      const std::uint64_t expected = element_bits(data, {.kind = Source::Kind::reduction}, index);
      if (data.format.exponent_bits == 0) {
        ASSERT_EQ(expected, reduce_any_integers(data, index));
      } else {
        ASSERT_EQ(float_value(data.format, expected), reduce_floats(data, index, random));
      }
    }
  });
}

TEST(Pattern, InputsDifferByRankIndexAndLaunch) {
  for_each_dataset({2, 3, 8}, [](const Dataset& data) {
    const auto run_of = [](const Dataset& of, int rank, std::uint64_t first) {
      std::vector<std::uint64_t> bits(64);
      for (std::uint64_t index = 0; index < bits.size(); ++index)
        bits[index] = element_bits(of, {.rank = rank, .first_index = first}, index);
      return bits;
    };
    std::set runs{run_of(data, 0, 1), run_of(make_dataset(data.format, data.op, data.ranks, 43), 0, 0)};
    for (int rank = 0; rank < data.ranks; ++rank) runs.insert(run_of(data, rank, 0));
    EXPECT_EQ(std::ssize(runs), data.ranks + 2);
  });
}

TEST(Pattern, EncodesAsTheProcessorDoes) {
  EXPECT_EQ(pattern::encode({4, true, 8}, {-13, -2}), std::bit_cast<std::uint32_t>(-3.25F));
  EXPECT_EQ(pattern::encode({8, true, 11}, {1, 53}), std::bit_cast<std::uint64_t>(0x1p53));
  EXPECT_EQ(pattern::encode({2, true, 5}, {1, 0}), 0x3c00);
  EXPECT_EQ(pattern::encode({1, true, 4}, {7, 6}), 0x7e);   // 448, the largest float8_e4m3
  EXPECT_EQ(pattern::encode({1, true, 4}, {3, -9}), 0x03);  // subnormal
}

}  // namespace
}  // namespace gauntlet::worker
