#include "fhe/release_format.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/message.hpp"
#include "fhe/torus.hpp"

namespace psilab::fhe {
namespace {

// Two directions at this chance leave most of a run's 2^-40 to hashing and false matches.
constexpr double kFailureLog2 = -44;

// log2 of the chance that one of `count` Gaussians lies more than `deviations` from its mean.
double tail_log2(long double deviations, std::uint64_t count) {
  const long double bound =
      -deviations * deviations / 2 - std::log(deviations * std::sqrt(std::numbers::pi / 2));
  return static_cast<double>(bound / std::numbers::ln2) + std::log2(static_cast<double>(count));
}

long double deviations_needed(std::uint64_t count) {
  long double deviations = 7;
  while (tail_log2(deviations, count) > kFailureLog2) deviations += 1.0L / 32;
  return deviations;
}

long double power_of_half(unsigned exponent) {
  return std::ldexp(1.0L, -static_cast<int>(exponent));
}

}  // namespace

std::size_t ReleaseFormat::size(std::size_t degree, std::size_t coefficients) const {
  return packed_size(degree, c1_bits) + packed_size(coefficients, c0_bits);
}

std::optional<ReleaseFormat> plan_release(const RingParameters& ring, const Noise& noise,
                                          std::uint64_t coefficients) {
  // All amounts are shares of q. Decryption is right while their sum stays below 1 / 2t.
  const std::uint64_t count = std::max<std::uint64_t>(coefficients, 1);
  const long double deviations = deviations_needed(count);
  const long double q = ring.modulus();
  const Noise released = noise + Noise::rerandomisation(ring, false);
  const long double to_hide =
      deviations * released.deviation(ring) / q +
      static_cast<long double>(kTorusErrorPerLimb * ring.primes.size()) * power_of_half(128);
  long double room = 0.5L / static_cast<long double>(ring.plain_modulus());
  if (to_hide >= room) return std::nullopt;

  ReleaseFormat format;
  const unsigned plain_bits = ceil_log2(ring.plain_modulus());
  const unsigned depth = ceil_log2(ring.plain_modulus() * 3);  // between a third and two thirds of the room
  // Noise e moves a flood of width 2F by a statistical distance of |e| / 2F, in each coefficient.
  const long double bits = std::log2(2 * power_of_half(depth) / to_hide / static_cast<long double>(count));
  if (bits >= 1 && to_hide < room / 4) {
    format.flood_depth = depth;
    format.flooding_bits = static_cast<unsigned>(bits);
    room -= power_of_half(depth);
  }

  std::optional<ReleaseFormat> best;
  for (format.c0_bits = plain_bits + 1; format.c0_bits <= plain_bits + 8; ++format.c0_bits) {
    for (format.c1_bits = plain_bits + 4; format.c1_bits <= plain_bits + 20; ++format.c1_bits) {
      if (best && format.c0_bits + format.c1_bits >= best->c0_bits + best->c1_bits) break;
      const long double deviation =
          (released + Noise::rounding(ring, q * power_of_half(format.c1_bits))).deviation(ring) / q;
      const long double margin = (room - power_of_half(format.c0_bits + 1)) / deviation;
      if (margin < deviations) continue;
      format.failure_log2 = tail_log2(margin, count);
      best = format;
    }
  }
  return best;
}

}  // namespace psilab::fhe
