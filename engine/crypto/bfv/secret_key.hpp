#pragma once

#include "core/message.hpp"
#include "crypto/bfv/ring.hpp"

namespace psilab::bfv {

// A fresh ternary key, and all that is made with it for a peer. The uniform half of each part travels as a
// seed.
class SecretKey {
 public:
  explicit SecretKey(const Ring& ring);

  // Read by SeededCiphertext, PublicKey and SwitchKey.
  void write_ciphertext(const Poly& plaintext, Writer& out) const;
  void write_public_key(Writer& out) const;
  void write_relinearisation_key(Writer& out) const;
  void write_galois_key(std::uint32_t element, Writer& out) const;

  [[nodiscard]] const SmallPoly& coefficients() const { return coefficients_; }

 private:
  // An encryption of `payload` itself, unscaled, in NTT form and under the special prime too.
  void write_key_part(Poly payload, Writer& out) const;
  void write_switch_key(const Poly& old_key, Writer& out) const;

  const Ring& ring_;
  SmallPoly coefficients_;
  Poly ntt_;
};

// The bytes of each.
std::size_t ciphertext_size(const RingParameters& ring);
std::size_t public_key_size(const RingParameters& ring);
std::size_t switch_key_size(const RingParameters& ring);
// In memory, of a key's part or of a ciphertext within a key switch.
std::size_t unpacked_size(const RingParameters& ring);

// Reads one part of a key, in NTT form.
Ciphertext read_key_part(const Ring& ring, Reader& in);
// That part in a ring that has only the first few primes of q, and the same special prime.
Ciphertext lowered_key_part(const Ciphertext& part, const Ring& lower);

// A fresh ciphertext, left as the bytes that it came in, which must outlive it. All results are in
// coefficient form.
class SeededCiphertext {
 public:
  SeededCiphertext(const Ring& ring, Reader& in);

  [[nodiscard]] Ciphertext expand() const;
  [[nodiscard]] Poly c1() const;
  // One coefficient of c0, under each prime.
  [[nodiscard]] std::vector<std::uint64_t> c0_coefficient(std::size_t index) const;

 private:
  const Ring* ring_;
  Seed seed_;
  std::span<const std::byte> c0_;
};

}  // namespace psilab::bfv
