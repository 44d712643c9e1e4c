#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/numbers.hpp"

// Counts and chances as natural logarithms, since most of them are out of a double's range.
namespace psilab::hashing {

// In extended precision, because callers subtract factorials of billions. std::lgamma is not thread-safe.
inline long double log_factorial(std::uint64_t count) {
  if (count < 20) {
    std::uint64_t product = 1;
    for (std::uint64_t factor = 2; factor <= count; ++factor) product *= factor;
    return std::log(static_cast<long double>(product));
  }
  const auto n = static_cast<long double>(count);
  const long double inverse_square = 1 / (n * n);
  const long double series = (1.0L / 12 - inverse_square * (1.0L / 360 - inverse_square / 1260)) / n;
  constexpr long double kHalfLogTwoPi = 0.918938533204672741780329736406L;
  return (n + 0.5L) * std::log(n) - n + kHalfLogTwoPi + series;
}

inline long double log_choose(std::uint64_t from, std::uint64_t chosen) {
  if (chosen > from) return static_cast<long double>(kNever);
  return log_factorial(from) - log_factorial(chosen) - log_factorial(from - chosen);
}

inline double log_add(double first, double second) {
  const auto [low, high] = std::minmax(first, second);
  return low == kNever ? high : high + std::log1p(std::exp(low - high));
}

// A bound on a chance, in bits: at most 0.
inline double chance_log2(double log_bound) {
  return std::min(0.0, log_bound / std::numbers::ln2);
}

}  // namespace psilab::hashing
