#pragma once

#include <vector>

#include "fhe/ring_parameters.hpp"

namespace psilab::fhe {

// The predicted noise of a ciphertext: c0 + c1 s - (q / t) m, a coefficient at a time.
//
// Coefficients are taken as Gaussian. Each product multiplies the noise by the secret key again, so the
// variance is kept as a polynomial in the key's power at one frequency, whose higher moments a plain variance
// would miss.
class Noise {
 public:
  static Noise fresh();
  // What adding an encryption of zero under the public key brings, with or without the special prime.
  static Noise rerandomisation(const RingParameters& ring, bool with_special_prime);
  static Noise key_switch(const RingParameters& ring);
  // From rounding c1 to whole multiples of `step`.
  static Noise rounding(const RingParameters& ring, long double step = 1);
  // Of the relinearised product of two ciphertexts.
  static Noise product(const RingParameters& ring, const Noise& left, const Noise& right);

  // After a product with a plaintext whose coefficients look uniform.
  [[nodiscard]] Noise times_plain(const RingParameters& ring) const;
  // The sum of `count` independent terms like this one; or one term times the root of `count`.
  [[nodiscard]] Noise repeated(long double count) const;
  Noise operator+(const Noise& other) const;

  // The standard deviation, for a key among the unluckiest one in 2^20.
  [[nodiscard]] long double deviation(const RingParameters& ring) const;

 private:
  explicit Noise(std::vector<long double> terms) : terms_(std::move(terms)) {}

  std::vector<long double> terms_;  // by the power of the key
};

}  // namespace psilab::fhe
