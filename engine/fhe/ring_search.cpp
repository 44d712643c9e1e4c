#include "fhe/ring_search.hpp"

#include <algorithm>

#include "core/numbers.hpp"

namespace psilab::fhe {
namespace {

// HEXL's fastest arithmetic takes primes of up to 50 bits.
constexpr unsigned kLargestPrimeBits = 50;

}  // namespace

std::optional<FittedRing> fit_ring(std::size_t degree, const std::vector<std::uint64_t>& coeff_bits,
                                   const std::vector<std::uint64_t>& plain_moduli, const Circuit& circuit) {
  RingParameters ring = ring_from_bits(degree, coeff_bits, plain_moduli);
  if (ring.primes.empty()) return std::nullopt;
  const std::optional<ReleaseFormat> release = plan_release(ring, circuit.noise(ring), circuit.coefficients);
  if (!release) return std::nullopt;
  return FittedRing{coeff_bits, std::move(ring), *release};
}

std::optional<FittedRing> smallest_ring(std::size_t degree, const std::vector<std::uint64_t>& plain_moduli,
                                        const Circuit& circuit, unsigned flooding_bits, unsigned least_bits) {
  const unsigned limit = max_modulus_bits(degree);
  const unsigned shortest = ceil_log2(degree) + 7;  // from here on, every size has a prime that batches
  for (unsigned count = 1; (count + 1) * shortest <= limit; ++count) {
    for (unsigned bits = std::max(shortest, least_bits / count);
         bits <= kLargestPrimeBits && count * bits + shortest <= limit; ++bits) {
      std::vector<std::uint64_t> sizes(count, bits);
      sizes.push_back(std::min(bits, limit - count * bits));
      std::optional<FittedRing> fitted = fit_ring(degree, sizes, plain_moduli, circuit);
      if (fitted && fitted->release.flooding_bits >= flooding_bits) return fitted;
    }
  }
  return std::nullopt;
}

}  // namespace psilab::fhe
