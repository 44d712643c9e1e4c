#include "fhe/encoder.hpp"
#include "fhe/multiplier.hpp"
#include "fhe/release.hpp"
#include "fhe/ring_packer.hpp"
#include "fhe/ring_search.hpp"
#include "fhe/slot_shuffler.hpp"
#include "support.hpp"

namespace psilab::fhe {
namespace {

using testing::look_uniform;

// A key's owner and its peer in one.
class Lab {
 public:
  Lab(std::size_t degree, const std::vector<std::uint64_t>& bits,
      const std::vector<std::uint64_t>& plain_moduli)
      : parameters(ring_from_bits(degree, bits, plain_moduli)),
        ring(parameters),
        encoder(parameters),
        secret(ring) {}

  // Passes what `write` makes to the peer.
  template <class Write>
  Reader& sent(std::size_t size, Write write) {
    Writer out(messages_.emplace_back(size));
    write(out);
    return reader_ = Reader(messages_.back());
  }
  SeededCiphertext encrypt(const Poly& plaintext) {
    return {ring,
            sent(ciphertext_size(parameters), [&](Writer& out) { secret.write_ciphertext(plaintext, out); })};
  }
  PublicKey public_key() {
    return {ring, sent(public_key_size(parameters), [&](Writer& out) { secret.write_public_key(out); })};
  }
  Multiplier multiplier() {
    return {ring,
            sent(switch_key_size(parameters), [&](Writer& out) { secret.write_relinearisation_key(out); })};
  }
  Reader& galois_keys(const std::vector<std::uint32_t>& elements) {
    return sent(elements.size() * switch_key_size(parameters), [&](Writer& out) {
      for (const std::uint32_t element : elements) secret.write_galois_key(element, out);
    });
  }
  Reader& released(Ciphertext ciphertext, const ReleaseFormat& format) {
    const PublicKey key = public_key();
    return sent(format.size(ring.degree(), ring.degree()),
                [&](Writer& out) { release(std::move(ciphertext), key, format, out); });
  }

  std::vector<Torus> phases(Ciphertext& ciphertext) const {
    ring.to_ntt(ciphertext);
    Poly phase =
        ring.product(ciphertext.c1, ring.lift_to_ntt(secret.coefficients(), ring.limbs()), ring.limbs());
    ring.add(phase, ciphertext.c0);
    ring.from_ntt(phase);
    ring.from_ntt(ciphertext);
    return to_torus(ring, phase);
  }
  Poly decrypt(Ciphertext& ciphertext) const {
    Poly plaintext(1, ring.degree());
    std::ranges::transform(phases(ciphertext), plaintext[0].begin(),
                           [&](Torus phase) { return round_to(phase, t()); });
    return plaintext;
  }
  // The distance from the nearest plaintext, as a share of q.
  [[nodiscard]] long double error(Torus phase) const {
    return std::ldexp(static_cast<long double>(static_cast<Int128>(phase * t())), -128) /
           static_cast<long double>(t());
  }
  // The model may be a little high, as it allows for an unlucky key, but never low.
  void expect_noise(Ciphertext& ciphertext, const Noise& predicted, Positions positions = {}) const {
    const std::vector<Torus> all = phases(ciphertext);
    const std::size_t count = positions.empty() ? all.size() : positions.size();
    long double squares = 0;
    for (std::size_t i = 0; i < count; ++i)
      squares += std::pow(error(all[positions.empty() ? i : positions[i]]), 2);
    const long double ratio =
        std::sqrt(squares / count) * parameters.modulus() / predicted.deviation(parameters);
    EXPECT_LT(ratio,
              positions.empty() ? 1.15 : 3);  // few positions share a few terms, so their mean square wanders
    EXPECT_GT(ratio, positions.empty() ? 0.5 : 0.2);
  }
  [[nodiscard]] std::uint64_t t() const { return parameters.plain_modulus(); }

  RingParameters parameters;
  Ring ring;
  Encoder encoder;
  SecretKey secret;

 private:
  std::vector<Bytes> messages_;
  Reader reader_{{}};
};

bool equal(const Poly& left, const Poly& right) {
  return std::ranges::equal(left.values(), right.values());
}

TEST(RingParameters, FollowTheStandardAndThePaper) {
  EXPECT_EQ(max_modulus_bits(4096), 109U);
  EXPECT_EQ(max_modulus_bits(8192), 218U);
  EXPECT_TRUE(batches(40961, 4096));
  EXPECT_FALSE(batches(40961, 8192));
  EXPECT_FALSE(batches(8193, 4096));  // 3 x 2731
  EXPECT_EQ(next_batching_prime(40962, 4096), 65537U);
}

TEST(Sampling, HasTheStandardsDistributions) {
  const SmallPoly error = sample_error(1 << 18);
  EXPECT_NEAR(std::accumulate(error.begin(), error.end(), 0.0) / (1 << 18), 0, 0.05);
  EXPECT_NEAR(std::inner_product(error.begin(), error.end(), error.begin(), 0.0) / (1 << 18), 10.5, 0.25);
  std::vector<std::uint64_t> counts(3);
  for (const std::int8_t value : sample_ternary(1 << 16)) ++counts.at(value + 1);
  EXPECT_TRUE(look_uniform(counts));
}

TEST(Multiplier, MultipliesSlotsUnderEachPrimeWithThePredictedNoise) {
  for (const bool two_primes : {false, true}) {
    Lab lab(4096, {27, 27, 27, 28},
            two_primes ? std::vector<std::uint64_t>{40961, 65537} : std::vector<std::uint64_t>{40961});
    const PublicKey key = lab.public_key();
    const Multiplier multiply = lab.multiplier();
    Poly expected = Poly::filled(lab.encoder.limbs(), 4096, 1);
    const Noise input = Noise::fresh() + Noise::rerandomisation(lab.parameters, two_primes);
    std::vector<Ciphertext> factors;
    for (int i = 0; i < (two_primes ? 2 : 4); ++i) {
      const Poly slots = lab.encoder.random_values(4096);
      for (std::size_t k = 0; k < slots.limbs(); ++k) {
        for (std::size_t j = 0; j < 4096; ++j)
          expected[k][j] = expected[k][j] * slots[k][j] % lab.parameters.plain_moduli[k];
      }
      Ciphertext& factor = factors.emplace_back(lab.encrypt(lab.encoder.from_slots(slots.copy())).expand());
      lab.expect_noise(factor, Noise::fresh());
      key.rerandomise(factor, two_primes);
      lab.expect_noise(factor, input);
    }
    std::vector<Noise> noises(factors.size(), input);
    Ciphertext product = balanced_product(std::span(factors), multiply);
    EXPECT_TRUE(equal(lab.encoder.to_slots(lab.decrypt(product)), expected));
    lab.expect_noise(product, balanced_product(std::span(noises), [&](const Noise& left, const Noise& right) {
                       return Noise::product(lab.parameters, left, right);
                     }));
  }
}

TEST(SlotShuffler, SendsASlotAnywhereWithEqualChance) {
  Lab lab(64, {40, 40, 40}, {257});  // far too small to be secure, and small enough to see every slot
  const SlotShuffler shuffle(lab.ring, lab.galois_keys(SlotShuffler::elements(64)));
  Poly slots = Poly::filled(1, 64, 1);
  slots[0][5] = 0;
  const SeededCiphertext original = lab.encrypt(lab.encoder.from_slots(std::move(slots)));
  std::vector<std::uint64_t> counts(64);
  for (int i = 0; i < 3200; ++i) {
    Ciphertext ciphertext = original.expand();
    shuffle(ciphertext);
    const Poly moved = lab.encoder.to_slots(lab.decrypt(ciphertext));
    ASSERT_EQ(std::ranges::count(moved[0], 1), 63);
    ++counts.at(std::ranges::find(moved[0], 0) - moved[0].begin());
  }
  EXPECT_TRUE(look_uniform(counts));
}

TEST(RingPacker, GathersAnyNumberOfCoefficients) {
  Lab lab(4096, {36, 36, 36}, {65537});
  const RingPacker packer(lab.ring, 256, lab.galois_keys(RingPacker::elements(256)));
  const std::array plaintexts{lab.encoder.random_values(4096), lab.encoder.random_values(4096)};
  const std::array sources{lab.encrypt(plaintexts[0]), lab.encrypt(plaintexts[1])};
  ThreadPool pool(2);
  for (const std::size_t count : {2, 3, 20, 129, 256}) {
    std::vector<RingPacker::Pick> picks{{sources.data(), 0}};
    while (picks.size() < count) picks.push_back({&sources[picks.size() % 2], secure_random().below(4096)});
    Ciphertext packed = packer.pack(picks, pool);
    const Poly plaintext = lab.decrypt(packed);
    const std::vector<std::size_t> positions = RingPacker::positions(4096, count);
    for (std::size_t i = 0; i < count; ++i) {
      ASSERT_EQ(plaintext[0][positions[i]],
                plaintexts[i % 2][0][picks[i].coefficient] * RingPacker::factor(count) % 65537);
    }
    if (count == 256) lab.expect_noise(packed, RingPacker::noise(lab.parameters, count), positions);
  }
}

TEST(Release, FloodsByTheBitsThatItClaims) {
  for (const std::uint64_t least : {std::uint64_t{40000}, std::uint64_t{1} << 58}) {
    const std::vector<std::uint64_t> plain_moduli{next_batching_prime(least, 8192)};
    const Circuit circuit{[](const RingParameters& ring) { return Noise::fresh().times_plain(ring); }, 8192};
    const FittedRing fitted = smallest_ring(8192, plain_moduli, circuit, 40).value();
    Lab lab(8192, fitted.coeff_bits, plain_moduli);
    const Poly slots = lab.encoder.random_values(8192);
    const Poly factors = lab.encoder.random_units(8192);
    Ciphertext ciphertext = lab.encrypt(lab.encoder.from_slots(slots.copy())).expand();
    lab.ring.multiply_plain(ciphertext, lab.encoder.from_slots(factors.copy()));
    lab.expect_noise(ciphertext, circuit.noise(lab.parameters));
    const Poly plaintext = lab.decrypt(ciphertext);
    long double hidden = 0;
    for (const Torus phase : lab.phases(ciphertext)) hidden += std::abs(lab.error(phase));

    // Without the cut to few bits, what the key's owner sees is the flood itself.
    ReleaseFormat uncut = fitted.release;
    uncut.c0_bits = uncut.c1_bits = 96;
    const long double width = std::ldexp(2.0L, -static_cast<int>(uncut.flood_depth));
    std::vector<std::uint64_t> counts(16);
    Reader& exact = lab.released({ciphertext.c0.copy(), ciphertext.c1.copy()}, uncut);
    for (const Torus phase : Decryptor(lab.parameters, lab.secret, uncut).phases(exact)) {
      ++counts.at(static_cast<std::size_t>(std::clamp((lab.error(phase) / width + 0.5L) * 16, 0.0L, 15.0L)));
    }
    EXPECT_TRUE(look_uniform(counts));
    EXPECT_GE(std::log2(width / hidden), fitted.release.flooding_bits);
    EXPECT_GE(fitted.release.flooding_bits, 40U);

    Reader& cut = lab.released(std::move(ciphertext), fitted.release);
    EXPECT_TRUE(equal(Decryptor(lab.parameters, lab.secret, fitted.release).decrypt(cut), plaintext));
  }
}

TEST(Release, ReplacesTheUniformHalf) {
  Lab lab(4096, {27, 27, 27, 28}, {40961});
  const ReleaseFormat format = plan_release(lab.parameters, Noise::fresh(), 4096).value();
  const SeededCiphertext original = lab.encrypt(lab.encoder.random_values(4096));
  const std::vector<Torus> before = to_torus(lab.ring, original.c1());
  Reader& in = lab.released(original.expand(), format);
  std::vector<std::uint64_t> after(4096);
  in.bits(after, format.c0_bits);
  in.bits(after, format.c1_bits);
  std::vector<std::uint64_t> counts(16);
  for (std::size_t i = 0; i < 4096; ++i)
    ++counts[((Torus{after[i]} << (128 - format.c1_bits)) - before[i]) >> 124];
  EXPECT_TRUE(look_uniform(counts));
}

TEST(Release, RefusesNoiseThatDoesNotFit) {
  const RingParameters ring = ring_from_bits(4096, std::vector<std::uint64_t>{27, 27}, {40961});
  EXPECT_FALSE(plan_release(ring, Noise::fresh().times_plain(ring), 4096).has_value());
}

}  // namespace
}  // namespace psilab::fhe
