#include "crypto/bfv/release.hpp"

namespace psilab::bfv {
namespace {

void write_top_bits(std::span<const Torus> values, unsigned bits, Writer& out) {
  std::vector<std::uint64_t> digits(values.size());
  const Torus half = Torus{1} << (127 - bits);
  for (unsigned done = 0; done < bits; done += kDigitBits) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      digits[i] = static_cast<std::uint32_t>((values[i] + half) >> (128 - bits + done));
    }
    out.bits(digits, std::min(kDigitBits, bits - done));
  }
}

void flood(std::span<Torus> values, unsigned depth) {
  const std::vector<Torus> noise = random_words<Torus>(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] += (noise[i] >> (depth - 1)) - (Torus{1} << (128 - depth));
}

}  // namespace

void release(Ciphertext ciphertext, const PublicKey& key, const ReleaseFormat& format, Writer& out,
             Positions positions) {
  key.rerandomise(ciphertext, false);
  std::vector<Torus> c0 = to_torus(key.ring(), ciphertext.c0);
  if (!positions.empty()) {
    std::vector<Torus> chosen;
    chosen.reserve(positions.size());
    for (const std::size_t position : positions) chosen.push_back(c0[position]);
    c0 = std::move(chosen);
  }
  if (format.flood_depth != 0) flood(c0, format.flood_depth);
  write_top_bits(c0, format.c0_bits, out);
  write_top_bits(to_torus(key.ring(), ciphertext.c1), format.c1_bits, out);
}

Decryptor::Decryptor(const RingParameters& ring, const SecretKey& key, const ReleaseFormat& format)
    : plain_modulus_(ring.plain_modulus()),
      format_(format),
      prime_(next_batching_prime(std::uint64_t{2} * kMaxDegree << kDigitBits, ring.degree), ring.degree),
      key_(1, ring.degree) {
  prime_.lift(key.coefficients(), key_[0]);
  prime_.to_ntt(key_[0]);
}

std::vector<Torus> Decryptor::phases(Reader& in, Positions positions) const {
  std::vector<Torus> phases(positions.empty() ? key_.degree() : positions.size(), 0);
  Poly scratch(1, key_.degree());
  const Limb digits = scratch[0];
  for (unsigned done = 0; done < format_.c0_bits; done += kDigitBits) {
    in.bits(digits.first(phases.size()), std::min(kDigitBits, format_.c0_bits - done));
    for (std::size_t i = 0; i < phases.size(); ++i)
      phases[i] += Torus{digits[i]} << (128 - format_.c0_bits + done);
  }
  const std::uint64_t prime = prime_.value();
  for (unsigned done = 0; done < format_.c1_bits; done += kDigitBits) {
    in.bits(digits, std::min(kDigitBits, format_.c1_bits - done));
    prime_.to_ntt(digits);
    prime_.multiply(digits, key_[0], digits);
    prime_.from_ntt(digits);
    for (std::size_t i = 0; i < phases.size(); ++i) {
      const std::uint64_t residue = digits[positions.empty() ? i : positions[i]];
      const std::uint64_t excess = prime & (0 - ((prime / 2 - residue) >> 63));
      phases[i] += (Torus{residue} - excess) << (128 - format_.c1_bits + done);
    }
  }
  return phases;
}

Poly Decryptor::decrypt(Reader& in, Positions positions) const {
  const std::vector<Torus> noisy = phases(in, positions);
  Poly plaintext(1, noisy.size());
  for (std::size_t i = 0; i < noisy.size(); ++i) plaintext[0][i] = round_to(noisy[i], plain_modulus_);
  return plaintext;
}

}  // namespace psilab::bfv
