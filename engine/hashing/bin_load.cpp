#include "hashing/bin_load.hpp"

#include <cmath>
#include <tuple>

#include "core/error.hpp"
#include "core/memo.hpp"
#include "hashing/bisect.hpp"
#include "hashing/log_math.hpp"

namespace psilab::hashing {
namespace {

double log_exactly(std::uint64_t balls, std::uint64_t bins, std::uint64_t load) {
  const long double share = 1.0L / static_cast<long double>(bins);
  return static_cast<double>(log_choose(balls, load) + static_cast<long double>(load) * std::log(share) +
                             static_cast<long double>(balls - load) * std::log1p(-share));
}

}  // namespace

double log_bin_exceeds(std::uint64_t balls, std::uint64_t bins, std::uint64_t load) {
  if (bins == 0) throw Error("Balls cannot be thrown into 0 bins.");
  if (load >= balls) return kNever;
  if (bins == 1) return 0;
  // Sum the side that leads away from the mean, where each term is smaller than the one before.
  constexpr double kNegligible = 1e-17;
  const auto others = static_cast<double>(bins - 1);
  double sum = 1;
  double term = 1;
  if (load >= balls / bins) {
    for (std::uint64_t count = load + 1; count < balls && term > sum * kNegligible; ++count) {
      term *= static_cast<double>(balls - count) / (static_cast<double>(count + 1) * others);
      sum += term;
    }
    return log_exactly(balls, bins, load + 1) + std::log(sum);
  }
  for (std::uint64_t count = load; count > 0 && term > sum * kNegligible; --count) {
    term *= static_cast<double>(count) * others / static_cast<double>(balls - count + 1);
    sum += term;
  }
  return std::log1p(-std::exp(log_exactly(balls, bins, load)) * sum);
}

double bin_overflow_log2(std::uint64_t balls, std::uint64_t bins, std::uint64_t load) {
  return chance_log2(std::log(static_cast<double>(bins)) + log_bin_exceeds(balls, bins, load));
}

std::uint64_t max_bin_load(std::uint64_t balls, std::uint64_t bins, double target_log2) {
  static Memo<std::tuple<std::uint64_t, std::uint64_t, double>, std::uint64_t> known;
  const auto holds = [&](std::uint64_t load) { return bin_overflow_log2(balls, bins, load) <= target_log2; };
  return known({balls, bins, target_log2}, [&] { return first_passing(0, balls + 1, holds); });
}

}  // namespace psilab::hashing
