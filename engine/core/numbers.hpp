#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>

namespace psilab {

static_assert(std::endian::native == std::endian::little, "messages and set files are little-endian");

__extension__ using Uint128 = unsigned __int128;
__extension__ using Int128 = __int128;

// log2 of the chance of something that cannot happen.
inline constexpr double kNever = -std::numeric_limits<double>::infinity();

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return divide_up(value, multiple) * multiple;
}

constexpr unsigned bit_length(std::uint64_t value) {
  return static_cast<unsigned>(std::bit_width(value));
}

constexpr unsigned ceil_log2(std::uint64_t value) {
  return value <= 1 ? 0 : bit_length(value - 1);
}

constexpr Uint128 low_bits(unsigned count) {
  return count >= 128 ? ~Uint128{0} : (Uint128{1} << count) - 1;
}

// Maps a uniform 64-bit word to [0, range), with a bias below range / 2^64.
constexpr std::uint64_t scale_to(std::uint64_t word, std::uint64_t range) {
  return static_cast<std::uint64_t>((Uint128{word} * range) >> 64);
}

// log2 of a sum of terms that are given by their log2.
inline double sum_log2(std::initializer_list<double> terms) {
  long double sum = 0;
  for (const double term : terms) sum += std::exp2(static_cast<long double>(term));
  return static_cast<double>(std::log2(sum));
}

}  // namespace psilab
