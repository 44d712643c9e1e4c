#include <seal/util/ntt.h>

#include "bfv/lab.hpp"
#include "crypto/bfv/last_products.hpp"
#include "crypto/bfv/ring_packer.hpp"
#include "crypto/bfv/ring_search.hpp"
#include "crypto/bfv/slot_shuffler.hpp"

namespace psilab::bfv {
namespace {

using testing::look_uniform;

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

// HEXL has a path for each size of modulus, and one of them has been wrong before.
TEST(Modulus, AgreesWithPlainArithmeticAtEverySize) {
  for (unsigned bits = 14; bits <= kMaxPrimeBits; ++bits) {
    const std::uint64_t q = ring_from_bits(64, std::vector<std::uint64_t>{bits}, {}).special_prime;
    const Modulus modulus(q, 64);
    Poly values(6, 2048);
    secure_random().fill_below(q, values.values());
    secure_random().fill_below(std::uint64_t{1} << 60, values[2]);
    values[0][0] = values[1][0] = q - 1;
    modulus.multiply(values[0], values[1], values[3]);
    modulus.scale(values[0], q - 3, values[4]);
    modulus.reduce(values[2], values[5]);
    Poly sum = values.copy();
    modulus.multiply_add(values[0], values[1], sum[0]);
    for (std::size_t i = 0; i < 2048; ++i) {
      ASSERT_EQ(values[3][i], static_cast<std::uint64_t>(Uint128{values[0][i]} * values[1][i] % q)) << bits;
      ASSERT_EQ(values[4][i], static_cast<std::uint64_t>(Uint128{values[0][i]} * (q - 3) % q)) << bits;
      ASSERT_EQ(values[5][i], values[2][i] % q) << bits;
      ASSERT_EQ(sum[0][i], (values[3][i] + values[0][i]) % q) << bits;
    }
  }
}

// Parties on different CPUs exchange polynomials in NTT form, so every path must give SEAL's very values.
TEST(Modulus, TransformsAsSealDoesAtEverySizeAndOnExtremeValues) {
  for (const std::size_t degree : {32, 64, 128, 4096, 32768}) {
    for (const std::uint64_t bits : {20, 33, 47, 49, 50, 51}) {
      const std::uint64_t q = ring_from_bits(degree, std::vector<std::uint64_t>{bits}, {}).special_prime;
      const Modulus modulus(q, degree);
      const seal::util::NTTTables tables(static_cast<int>(ceil_log2(degree)), q);
      for (const std::uint64_t step : {std::uint64_t{1}, q / 2, q - 1}) {
        Poly values(1, degree);
        secure_random().fill_below((q - 1) / step + 1, values[0]);
        for (std::uint64_t& value : values[0]) value *= step;
        for (const bool forward : {true, false}) {
          Poly ours = values.copy();
          Poly theirs = values.copy();
          forward ? modulus.to_ntt(ours[0]) : modulus.from_ntt(ours[0]);
          forward ? seal::util::ntt_negacyclic_harvey(theirs[0].data(), tables)
                  : seal::util::inverse_ntt_negacyclic_harvey(theirs[0].data(), tables);
          ASSERT_TRUE(equal(ours, theirs)) << degree << " " << bits << " " << forward;
        }
      }
    }
  }
}

void expect_numbers_kept(const std::vector<std::uint64_t>& from_bits,
                         const std::vector<std::uint64_t>& to_bits) {
  const Ring from(ring_from_bits(64, from_bits, {257}));
  const Ring to(ring_from_bits(64, to_bits, {257}));
  const auto residues = [](const Ring& ring, const std::vector<Int128>& numbers) {
    Poly poly(ring.limbs(), 64);
    for (std::size_t limb = 0; limb < poly.limbs(); ++limb) {
      const Int128 q = ring.modulus(limb).value();
      for (std::size_t i = 0; i < 64; ++i)
        poly[limb][i] = static_cast<std::uint64_t>((numbers[i] % q + q) % q);
    }
    return poly;
  };
  std::vector<Int128> numbers(64);
  secure_random().fill(std::as_writable_bytes(std::span(numbers)));
  for (std::size_t i = 0; i < 64; ++i) numbers[i] >>= std::min<std::size_t>(11 + 2 * i, 127);
  EXPECT_TRUE(equal(BasisConverter(from, to)(residues(from, numbers)), residues(to, numbers)));
}

TEST(Modulus, LiftsFromSmallerAndLargerModuli) {
  const Modulus modulus(97);
  for (const std::int64_t from : {5, 193, 197, 385, 389, 1021}) {
    Poly values(2, 1024);
    for (std::size_t i = 0; i < 1024; ++i) values[0][i] = i % from;
    modulus.lift(values[0], from, values[1]);
    for (std::int64_t i = 0; i < from; ++i)
      ASSERT_EQ(values[1][i], static_cast<std::uint64_t>(((i > from / 2 ? i - from : i) + 97 * from) % 97))
          << from;
  }
}

TEST(BasisConverter, KeepsNumbersAroundZero) {
  expect_numbers_kept({60, 58, 30}, {20, 49, 59, 30});
  expect_numbers_kept(std::vector<std::uint64_t>(18, 50), {20, 49, 50, 30});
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
    Ciphertext product = balanced_product(std::span(factors), std::cref(multiply));
    EXPECT_TRUE(equal(lab.encoder.to_slots(lab.decrypt(product)), expected));
    lab.expect_noise(product, balanced_product(std::span(noises), [&](const Noise& left, const Noise& right) {
                       return Noise::product(lab.parameters, left, right);
                     }));
  }
}

// The same key and values in the ring without q's last prime.
struct LowerLab {
  explicit LowerLab(const Lab& upper) : lab(upper), ring(lower_ring(upper.parameters)) {}

  // Times the dropped prime, a ciphertext is one of the whole ring, with the same phases.
  [[nodiscard]] Ciphertext raised(Ciphertext ciphertext) const {
    ring.from_ntt(ciphertext);
    Ciphertext result{lab.ring.zero(lab.ring.limbs()), lab.ring.zero(lab.ring.limbs())};
    for (std::size_t i = 0; i < ring.limbs(); ++i) {
      ring.modulus(i).scale(ciphertext.c0[i], lab.parameters.primes.back(), result.c0[i]);
      ring.modulus(i).scale(ciphertext.c1[i], lab.parameters.primes.back(), result.c1[i]);
    }
    return result;
  }
  [[nodiscard]] Noise raised(const Noise& noise) const {
    return noise.repeated(std::pow(static_cast<long double>(lab.parameters.primes.back()), 2));
  }

  const Lab& lab;
  Ring ring;
};

Reader& relinearisation_key(Lab& lab) {
  return lab.sent(switch_key_size(lab.parameters),
                  [&](Writer& out) { lab.secret.write_relinearisation_key(out); });
}

TEST(Multiplier, OfPairsEndsInTheLowerRingWithThePredictedNoise) {
  for (const std::vector<std::uint64_t>& bits :
       {std::vector<std::uint64_t>{27, 27, 27, 28}, {55, 50, 40, 50}}) {
    Lab lab(4096, bits, {40961, 65537});
    const LowerLab low(lab);
    const PairMultiplier multiply(lab.ring, low.ring, relinearisation_key(lab));
    const Poly left = lab.encoder.random_values(4096);
    Poly right = lab.encoder.random_values(4096);
    const Ciphertext first = lab.encrypt(lab.encoder.from_slots(left.copy())).expand();
    Ciphertext product =
        low.raised(multiply(first, lab.encrypt(lab.encoder.from_slots(right.copy())).expand()));
    for (std::size_t k = 0; k < 2; ++k) lab.encoder.prime(k).multiply(left[k], right[k], right[k]);
    EXPECT_TRUE(equal(lab.encoder.to_slots(lab.decrypt(product)), right));
    lab.expect_noise(product, low.raised(PairMultiplier::noise(lab.parameters, Noise::fresh())));
  }
}

TEST(Multiplier, OfQuadsHasThePredictedNoiseAndNeverTheSameTwice) {
  Lab lab(4096, {27, 27, 27, 28}, {40961});
  const LowerLab low(lab);
  const PublicKey key = lab.public_key();
  const QuadMultiplier multiply(key, low.ring, relinearisation_key(lab));
  const Modulus& t = lab.encoder.prime(0);
  // Two products in the whole ring, and one in the lower.
  const std::uint64_t q = lab.ring.product_of_primes(t);
  Poly expected = Poly::filled(1, 4096, t.minus(0, t.times(t.times(q, q), low.ring.product_of_primes(t))));
  std::vector<SeededCiphertext> sources;
  for (int i = 0; i < 4; ++i) {
    Poly slots = lab.encoder.random_values(4096);
    t.multiply(expected[0], slots[0], expected[0]);
    sources.push_back(lab.encrypt(lab.encoder.from_slots(std::move(slots))));
  }

  // The part of the noise that would repeat is small, and shows only in a sum of many products.
  std::array noises{std::vector<long double>(4096), std::vector<long double>(4096)};
  for (std::size_t made = 0; made < 256; ++made) {
    std::array factors{sources[0].expand(), sources[1].expand(), sources[2].expand(), sources[3].expand()};
    Ciphertext product = low.raised(multiply(factors));
    if (made < 2) {
      EXPECT_TRUE(equal(lab.encoder.to_slots(lab.decrypt(product)), expected));
      lab.expect_noise(product, low.raised(QuadMultiplier::noise(lab.parameters)));
    }
    auto sum = noises.at(made % 2).begin();
    for (const Torus phase : lab.phases(product)) *sum++ += lab.error(phase);
  }
  const auto dot = [&](std::size_t left, std::size_t right) {
    return std::inner_product(noises.at(left).begin(), noises.at(left).end(), noises.at(right).begin(), 0.0L);
  };
  EXPECT_LT(std::abs(dot(0, 1)) / std::sqrt(dot(0, 0) * dot(1, 1)), 0.3);
}

TEST(SlotShuffler, TakesSevenStepsAtThePapersDegreeAndWorksInTheLowerRing) {
  EXPECT_EQ(SlotShuffler::elements(4096).size(), 12U);
  EXPECT_EQ(SlotShuffler::steps(4096), 7U);
  Lab lab(4096, {27, 27, 27, 28}, {40961});
  const LowerLab low(lab);
  const SlotShuffler shuffle(lab.ring, low.ring, lab.galois_keys(SlotShuffler::elements(4096)));
  Poly slots = lab.encoder.random_values(4096);
  Ciphertext ciphertext = lab.encrypt(lab.encoder.from_slots(slots.copy())).expand();
  lower(lab.ring, ciphertext);
  shuffle(ciphertext);
  ciphertext = low.raised(std::move(ciphertext));
  Poly moved = lab.encoder.to_slots(lab.decrypt(ciphertext));
  for (Poly* values : {&slots, &moved}) std::ranges::sort(values->values());
  EXPECT_TRUE(equal(moved, slots));
  // A short route adds less than the model allows for.
  const Noise predicted =
      low.raised(lowered(lab.parameters, Noise::fresh()) + SlotShuffler::added_noise(low.ring.parameters()));
  long double squares = 0;
  for (const Torus phase : lab.phases(ciphertext)) squares += std::pow(lab.error(phase), 2);
  EXPECT_LT(std::sqrt(squares / 4096) * lab.parameters.modulus(),
            1.15 * predicted.worst_deviation(lab.parameters));
}

TEST(SlotShuffler, SendsASlotAnywhereWithEqualChance) {
  Lab lab(64, {40, 40, 40}, {257});  // far too small to be secure, and small enough to see every slot
  const SlotShuffler shuffle(lab.ring, lab.ring, lab.galois_keys(SlotShuffler::elements(64)));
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

TEST(RingPacker, ALoneNodeIsMergedToo) {
  EXPECT_EQ(RingPacker::merges(1), 0);
  EXPECT_EQ(RingPacker::merges(16), 15);
  EXPECT_EQ(RingPacker::merges(17), 9 + 5 + 3 + 2 + 1);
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
}  // namespace psilab::bfv
