#pragma once

// The value of every input and output element, as a function of the launch, rank and index.
//
// Floating-point inputs are small integers times a power of two, chosen so that every partial result is
// exact in the type. A reduction then has one right answer in any order, and is compared bit for bit.

#include <cstdint>

#ifdef __CUDACC__
#define GAUNTLET_ANYWHERE __host__ __device__ inline
#else
#define GAUNTLET_ANYWHERE inline
#endif

namespace gauntlet::worker {

// Numbered as in NCCL.
enum class Operator { none = -1, sum, prod, max, min, avg };

struct Format {
  int bytes = 4;
  bool is_signed = true;
  int exponent_bits = 0;  // 0 for an integer
};

// An integer, or units x 2^exponent.
struct Number {
  std::int64_t units = 0;
  int exponent = 0;
};

// The data of one launch. Made by make_dataset.
struct Dataset {
  Format format;
  Operator op = Operator::none;
  int ranks = 1;
  std::uint64_t seed = 0;
  int contributors = 1;        // ranks that add something to one element of a sum
  std::uint64_t largest = 1;   // the most that one of them adds
  bool balanced = false;       // their signs are +, +, -
  Number reciprocal = {1, 0};  // 1 / ranks, rounded to the type
};

// Where a run of elements comes from.
struct Source {
  enum class Kind { input, reduction, guard };

  Kind kind = Kind::input;
  int rank = 0;
  std::uint64_t first_index = 0;
  std::uint64_t per_rank = 0;  // unless 0, the run moves on to the next rank after this many
};

Dataset make_dataset(Format format, Operator op, int ranks, std::uint64_t seed);

namespace pattern {

// The finaliser of SplitMix64.
GAUNTLET_ANYWHERE std::uint64_t mix(std::uint64_t state, std::uint64_t step) {
  state += (step + 1) * 0x9e3779b97f4a7c15;
  state = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
  state = (state ^ (state >> 27)) * 0x94d049bb133111eb;
  return state ^ (state >> 31);
}

// Scales random bits to [0, bound) without a division, which is slow on a GPU.
GAUNTLET_ANYWHERE std::uint64_t below(std::uint64_t bound, std::uint64_t random) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::uint64_t>((static_cast<Wide>(random) * bound) >> 64);
}

GAUNTLET_ANYWHERE int highest_bit(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return 63 - __clzll(static_cast<long long>(bits));
#else
  return 63 - __builtin_clzll(bits);
#endif
}

GAUNTLET_ANYWHERE std::uint64_t all_bits(Format format) {
  return ~std::uint64_t{0} >> (64 - 8 * format.bytes);
}

// Significant bits of a floating-point type, with the implied one.
GAUNTLET_ANYWHERE int precision(Format format) {
  return 8 * format.bytes - format.exponent_bits;
}

GAUNTLET_ANYWHERE int bias(Format format) {
  return (1 << (format.exponent_bits - 1)) - 1;
}

// The number must be exact in the format.
GAUNTLET_ANYWHERE std::uint64_t encode(Format format, Number number) {
  if (format.exponent_bits == 0 || number.units == 0) return number.units & all_bits(format);
  const std::uint64_t magnitude = number.units < 0 ? -number.units : number.units;
  const int fraction_bits = precision(format) - 1;
  int biased = highest_bit(magnitude) + number.exponent + bias(format);
  if (biased < 1) biased = 1;
  const int shift = number.exponent + fraction_bits + bias(format) - biased;
  const std::uint64_t significand = shift >= 0 ? magnitude << shift : magnitude >> -shift;
  const std::uint64_t sign = number.units < 0 ? 1 : 0;
  // A normal significand's leading bit carries into the exponent field, which is why one is taken off.
  return (sign << (8 * format.bytes - 1)) + (static_cast<std::uint64_t>(biased - 1) << fraction_bits) +
         significand;
}

GAUNTLET_ANYWHERE Number any_bits(Format format, std::uint64_t random) {
  const int unused = 64 - 8 * format.bytes;
  if (format.is_signed) return {static_cast<std::int64_t>(random) >> unused, 0};
  return {static_cast<std::int64_t>(random >> unused), 0};
}

// What `rank` puts into the reduction of the element whose random bits are `element`.
GAUNTLET_ANYWHERE Number operand(const Dataset& data, std::uint64_t element, int rank) {
  const std::uint64_t random = mix(element, rank);
  const bool is_float = data.format.exponent_bits != 0;
  if (!is_float && data.op != Operator::avg) {
    Number number = any_bits(data.format, random);
    if (data.op == Operator::prod) number.units |= 1;  // even factors would soon make every product 0
    return number;
  }

  // Roles rotate from element to element, so that every rank's data matters.
  int role = rank + static_cast<int>(below(data.ranks, element));
  if (role >= data.ranks) role -= data.ranks;
  const bool negative = data.balanced ? ((element & 2) != 0) != (role == 2) : (random & 1) != 0;
  const std::int64_t sign = negative && data.format.is_signed ? -1 : 1;
  const std::int64_t units = sign * static_cast<std::int64_t>(1 + below(data.largest, random));
  // Results stay at or below 256, within the 448 of the narrowest type.
  const int exponent = is_float ? 7 + static_cast<int>(element & 1) - precision(data.format) : 0;

  if (data.op != Operator::prod) return {role < data.contributors ? units : 0, exponent};
  if (role == 0) return {units, exponent - 4};
  return {role <= 2 && (random & 2) != 0 ? 2 * sign : sign, 0};
}

GAUNTLET_ANYWHERE Number combine(const Dataset& data, Number left, Number right) {
  const auto left_bits = static_cast<std::uint64_t>(left.units);
  const auto right_bits = static_cast<std::uint64_t>(right.units);
  if (data.op == Operator::prod) {
    return {static_cast<std::int64_t>(left_bits * right_bits), left.exponent + right.exponent};
  }
  if (data.op == Operator::sum || data.op == Operator::avg) {
    return {static_cast<std::int64_t>(left_bits + right_bits), left.exponent};
  }
  const bool less = data.format.is_signed ? left.units < right.units : left_bits < right_bits;
  return less == (data.op == Operator::min) ? left : right;
}

GAUNTLET_ANYWHERE Number reduction(const Dataset& data, std::uint64_t element) {
  Number result = operand(data, element, 0);
  for (int rank = 1; rank < data.ranks; ++rank) result = combine(data, result, operand(data, element, rank));
  if (data.op != Operator::avg) return result;
  if (data.format.exponent_bits == 0) return {result.units / data.ranks, 0};
  return {result.units * data.reciprocal.units, result.exponent + data.reciprocal.exponent};
}

}  // namespace pattern

// The bits of element `offset` of a run.
GAUNTLET_ANYWHERE std::uint64_t element_bits(const Dataset& data, Source source, std::uint64_t offset) {
  using namespace pattern;
  if (source.per_rank != 0) {
    source.rank += static_cast<int>(offset / source.per_rank);
    offset %= source.per_rank;
  }
  const std::uint64_t element = mix(data.seed, source.first_index + offset);
  if (source.kind == Source::Kind::reduction) return encode(data.format, reduction(data, element));
  if (source.kind == Source::Kind::guard) return mix(~element, source.rank) & all_bits(data.format);
  if (data.op == Operator::none) return mix(element, source.rank) & all_bits(data.format);
  return encode(data.format, operand(data, element, source.rank));
}

// The value that the bits of a floating-point format stand for, if it is finite.
double float_value(Format format, std::uint64_t bits);

}  // namespace gauntlet::worker
