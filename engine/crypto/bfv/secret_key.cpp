#include "crypto/bfv/secret_key.hpp"

#include "crypto/bfv/key_bounds.hpp"

namespace psilab::bfv {
namespace {

Poly expand_seed(const Ring& ring, const Seed& seed, std::size_t limbs) {
  Prng random(seed);
  return ring.uniform(random, limbs);
}

}  // namespace

SecretKey::SecretKey(const Ring& ring)
    : ring_(ring),
      coefficients_(sample_key(ring.degree())),
      ntt_(ring.lift_to_ntt(coefficients_, ring.key_limbs())) {}

void SecretKey::write_ciphertext(const Poly& plaintext, Writer& out) const {
  const Seed seed = secure_random().seed();
  Poly mask = expand_seed(ring_, seed, ring_.limbs());
  ring_.to_ntt(mask);
  ring_.multiply(mask, ntt_);
  ring_.from_ntt(mask);
  Poly c0 = ring_.scaled(plaintext);
  ring_.add(c0, sample_error(ring_.degree()));
  ring_.subtract(c0, mask);
  out.seed(seed);
  ring_.write(c0, out);
}

void SecretKey::write_key_part(Poly payload, Writer& out) const {
  const Seed seed = secure_random().seed();
  Poly mask = expand_seed(ring_, seed, ring_.key_limbs());
  ring_.multiply(mask, ntt_);
  ring_.add(payload, ring_.lift_to_ntt(sample_error(ring_.degree()), ring_.key_limbs()));
  ring_.subtract(payload, mask);
  out.seed(seed);
  ring_.write(payload, out);
}

void SecretKey::write_public_key(Writer& out) const {
  write_key_part(ring_.zero(ring_.key_limbs()), out);
}

void SecretKey::write_switch_key(const Poly& old_key, Writer& out) const {
  for (std::size_t digit = 0; digit < ring_.limbs(); ++digit) {
    Poly payload = ring_.zero(ring_.key_limbs());
    ring_.modulus(digit).scale(old_key[digit], ring_.parameters().special_prime, payload[digit]);
    write_key_part(std::move(payload), out);
  }
}

void SecretKey::write_relinearisation_key(Writer& out) const {
  write_switch_key(ring_.product(ntt_, ntt_, ring_.limbs()), out);
}

void SecretKey::write_galois_key(std::uint32_t element, Writer& out) const {
  write_switch_key(ring_.automorphism(ntt_, element), out);
}

std::size_t ciphertext_size(const RingParameters& ring) {
  return sizeof(Seed) + poly_size(ring, false);
}

std::size_t public_key_size(const RingParameters& ring) {
  return sizeof(Seed) + poly_size(ring, true);
}

std::size_t switch_key_size(const RingParameters& ring) {
  return ring.primes.size() * public_key_size(ring);
}

std::size_t unpacked_size(const RingParameters& ring) {
  return 2 * (ring.primes.size() + 1) * ring.degree * sizeof(std::uint64_t);
}

Ciphertext read_key_part(const Ring& ring, Reader& in) {
  const Seed seed = in.seed();
  return {ring.read(in, ring.key_limbs()), expand_seed(ring, seed, ring.key_limbs()), true};
}

Ciphertext lowered_key_part(const Ciphertext& part, const Ring& lower) {
  const auto lowered = [&](const Poly& poly) {
    Poly result(lower.key_limbs(), lower.degree());
    for (std::size_t i = 0; i < result.limbs(); ++i)
      std::ranges::copy(poly[i < lower.limbs() ? i : poly.limbs() - 1], result[i].begin());
    return result;
  };
  return {lowered(part.c0), lowered(part.c1), true};
}

SeededCiphertext::SeededCiphertext(const Ring& ring, Reader& in)
    : ring_(&ring), seed_(in.seed()), c0_(in.bytes(poly_size(ring.parameters(), false))) {}

Ciphertext SeededCiphertext::expand() const {
  Reader in(c0_);
  return {ring_->read(in, ring_->limbs()), c1(), false};
}

Poly SeededCiphertext::c1() const {
  return expand_seed(*ring_, seed_, ring_->limbs());
}

std::vector<std::uint64_t> SeededCiphertext::c0_coefficient(std::size_t index) const {
  Reader in(c0_);
  std::vector<std::uint64_t> residues;
  residues.reserve(ring_->limbs());
  for (const std::uint64_t prime : ring_->parameters().primes) {
    residues.push_back(in.one_residue(ring_->degree(), index, prime));
  }
  return residues;
}

}  // namespace psilab::bfv
