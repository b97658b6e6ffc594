#include "core/pattern.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gauntlet::worker {
namespace {

// NCCL averages floating-point numbers by multiplying each input by this first.
Number rounded_reciprocal(Format format, int ranks) {
  const int fraction_bits = pattern::precision(format) - 1;
  const int bits_of_ranks = static_cast<int>(std::bit_width(static_cast<unsigned>(ranks - 1)));
  const int scale = fraction_bits + std::min(bits_of_ranks, pattern::bias(format) - 1);
  return {std::llrint(std::ldexp(1.0 / ranks, scale)), -scale};
}

}  // namespace

Dataset make_dataset(Format format, Operator op, int ranks, std::uint64_t seed) {
  Dataset data{.format = format, .op = op, .ranks = ranks, .seed = seed, .contributors = ranks};
  const bool is_float = format.exponent_bits != 0;
  const std::uint64_t exact_up_to =
      is_float ? std::uint64_t{1} << pattern::precision(format) : pattern::all_bits(format) / 2;
  data.largest = exact_up_to;
  if (op != Operator::sum && op != Operator::avg) return data;

  data.contributors = static_cast<int>(std::min<std::uint64_t>(ranks, exact_up_to));
  data.largest = exact_up_to / data.contributors;
  if (op == Operator::sum || !is_float) return data;

  if (std::has_single_bit(static_cast<unsigned>(ranks))) {
    data.reciprocal = {1, -pattern::highest_bit(ranks)};
    return data;
  }
  // A third fills the significand, so only its multiples by 0, 1 and 2 are sure to be exact. Those are
  // the partial sums of +1, +1 and -1.
  data.contributors = 3;
  data.largest = 1;
  data.balanced = true;
  data.reciprocal = rounded_reciprocal(format, ranks);
  return data;
}

double float_value(Format format, std::uint64_t bits) {
  const int fraction_bits = pattern::precision(format) - 1;
  const std::uint64_t leading_one = std::uint64_t{1} << fraction_bits;
  const std::uint64_t unsigned_bits = bits & (pattern::all_bits(format) / 2);
  const auto biased = static_cast<int>(unsigned_bits >> fraction_bits);
  const std::uint64_t significand = (bits & (leading_one - 1)) + (biased > 0 ? leading_one : 0);
  const double magnitude = std::ldexp(static_cast<double>(significand),
                                      std::max(biased, 1) - pattern::bias(format) - fraction_bits);
  return unsigned_bits == bits ? magnitude : -magnitude;
}

}  // namespace gauntlet::worker
