#include "fhe/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "fhe/sampling.hpp"

namespace psilab::fhe {
namespace {

constexpr long double kUniformVariance = 1.0L / 12;  // of a value between -1/2 and 1/2

long double square(long double value) {
  return value * value;
}

// The expected squared length of a ternary polynomial.
long double key_weight(const RingParameters& ring) {
  return static_cast<long double>(ring.degree) * 2 / 3;
}

}  // namespace

Noise Noise::fresh() {
  return Noise({kErrorVariance + 3 * kUniformVariance});  // up to three plaintexts, each scaled and rounded
}

Noise Noise::rounding(const RingParameters& ring, long double step) {
  return Noise({0, key_weight(ring) * kUniformVariance * square(step)});
}

Noise Noise::rerandomisation(const RingParameters& ring, bool with_special_prime) {
  Noise added({kErrorVariance * (1 + key_weight(ring)), kErrorVariance * key_weight(ring)});
  if (!with_special_prime) return added;
  return added.repeated(1 / square(ring.special_prime)) + rounding(ring) + Noise({kUniformVariance});
}

Noise Noise::key_switch(const RingParameters& ring) {
  long double digits = 0;
  for (const std::uint64_t prime : ring.primes)
    digits += kUniformVariance * square(prime) / square(ring.special_prime);
  return Noise({digits * static_cast<long double>(ring.degree) * kErrorVariance + kUniformVariance}) +
         rounding(ring);
}

Noise Noise::product(const RingParameters& ring, const Noise& left, const Noise& right) {
  // Each side's noise meets the other's (c0 + c1 s) / q, times t.
  const Noise with_c0 = (left + right).times_plain(ring);
  Noise with_c1 = with_c0.repeated(key_weight(ring));
  with_c1.terms_.insert(with_c1.terms_.begin(), 0);
  const Noise division = Noise({1, key_weight(ring), square(key_weight(ring))}).repeated(kUniformVariance);
  return with_c0 + with_c1 + division + key_switch(ring);
}

Noise Noise::times_plain(const RingParameters& ring) const {
  return repeated(static_cast<long double>(ring.degree) * kUniformVariance * square(ring.plain_modulus()));
}

Noise Noise::repeated(long double count) const {
  Noise result = *this;
  for (long double& term : result.terms_) term *= count;
  return result;
}

Noise Noise::operator+(const Noise& other) const {
  Noise sum = *this;
  sum.terms_.resize(std::max(terms_.size(), other.terms_.size()));
  for (std::size_t power = 0; power < other.terms_.size(); ++power) sum.terms_[power] += other.terms_[power];
  return sum;
}

long double Noise::deviation(const RingParameters& ring) const {
  // The key's power is exponential at each of n / 2 frequencies: its moments are factorials, plus the share
  // of the one largest value.
  const long double frequencies = static_cast<long double>(ring.degree) / 2;
  const long double largest = std::log(frequencies) + 20 * std::numbers::ln2_v<long double>;
  long double variance = 0;
  for (std::size_t power = 0; power < terms_.size(); ++power) {
    const auto exponent = static_cast<long double>(power);
    variance += terms_[power] * (std::tgamma(exponent + 1) + std::pow(largest, exponent) / frequencies);
  }
  return std::sqrt(variance);
}

}  // namespace psilab::fhe
