#include "fhe/switch_key.hpp"

#include "fhe/secret_key.hpp"

namespace psilab::fhe {

SwitchKey::SwitchKey(const Ring& ring, Reader& in) : ring_(&ring) {
  for (std::size_t digit = 0; digit < ring.limbs(); ++digit) parts_.push_back(read_key_part(ring, in));
}

Ciphertext SwitchKey::apply(const Poly& part, bool in_ntt_form) const {
  const Ring& ring = *ring_;
  Poly digits = part.copy();
  if (in_ntt_form) ring.from_ntt(digits);

  Ciphertext sum{Poly(ring.key_limbs(), ring.degree()), Poly(ring.key_limbs(), ring.degree()), true};
  Poly scratch(2, ring.degree());
  for (std::size_t limb = 0; limb < ring.key_limbs(); ++limb) {
    const Modulus& modulus = ring.modulus(limb);
    for (std::size_t digit = 0; digit < ring.limbs(); ++digit) {
      const bool at_hand = in_ntt_form && digit == limb;
      if (!at_hand) {
        modulus.lift(digits[digit], ring.modulus(digit).value(), scratch[0]);
        modulus.to_ntt(scratch[0]);
      }
      const auto accumulate = [&](const Poly& key, Poly& total) {
        modulus.multiply(at_hand ? part[digit] : ConstLimb(scratch[0]), key[limb],
                         digit == 0 ? total[limb] : scratch[1]);
        if (digit > 0) modulus.add(total[limb], scratch[1], total[limb]);
      };
      accumulate(parts_[digit].c0, sum.c0);
      accumulate(parts_[digit].c1, sum.c1);
    }
  }
  return sum;
}

}  // namespace psilab::fhe
