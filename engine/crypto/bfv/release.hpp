#pragma once

#include <span>
#include <vector>

#include "crypto/bfv/public_key.hpp"
#include "crypto/bfv/release_format.hpp"
#include "crypto/bfv/secret_key.hpp"
#include "crypto/bfv/torus.hpp"

namespace psilab::bfv {

// Values cross in digits of 32 bits, the most significant last. Every full digit plane ends on a byte.
inline constexpr unsigned kDigitBits = 32;

// The coefficients that the key's owner gets to decrypt. None named means all.
using Positions = std::span<const std::size_t>;

// The only way in which an evaluated ciphertext leaves: re-randomised, flooded, and cut to its top bits.
void release(Ciphertext ciphertext, const PublicKey& key, const ReleaseFormat& format, Writer& out,
             Positions positions = {});

// Opens what release() wrote.
class Decryptor {
 public:
  Decryptor(const RingParameters& ring, const SecretKey& key, const ReleaseFormat& format);

  // The plaintext's coefficients at the positions, in their order.
  [[nodiscard]] Poly decrypt(Reader& in, Positions positions = {}) const;

  // (c0 + c1 s) / q there: the plaintext with its noise, which is all that the key's owner can learn.
  [[nodiscard]] std::vector<Torus> phases(Reader& in, Positions positions = {}) const;

 private:
  std::uint64_t plain_modulus_;
  ReleaseFormat format_;
  Modulus prime_;  // large enough that a digit of c1 times the key does not wrap
  Poly key_;
};

}  // namespace psilab::bfv
