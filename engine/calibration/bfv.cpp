#include <cstring>

#include "calibration/stopwatch.hpp"
#include "crypto/bfv/encoder.hpp"
#include "crypto/bfv/multiplier.hpp"
#include "crypto/bfv/prices.hpp"
#include "crypto/bfv/release.hpp"
#include "crypto/bfv/ring_packer.hpp"
#include "families/polynomial/roots.hpp"

namespace psilab::calibration {
namespace {

using namespace bfv;

constexpr std::size_t kDegree = Prices::kMeasuredDegree;
constexpr ReleaseFormat kFormat{.c0_bits = 24, .c1_bits = 34, .flood_depth = 24};

double butterflies(std::size_t degree) {
  return static_cast<double>(degree * ceil_log2(degree));
}

RingParameters ring_of(std::size_t degree, std::size_t limbs) {
  const std::vector<std::uint64_t> bits(limbs + 1, 46);
  return ring_from_bits(degree, bits, {next_batching_prime(1 << 22, degree)});
}

// Sizes count slots. Prices are scaled by the ratios between them, which n log n gives better than timings
// do.
void time_ntts(Stopwatch& watch, const char* operation, unsigned bits) {
  const Modulus modulus(next_batching_prime(std::uint64_t{1} << (bits - 1), kDegree), kDegree);
  Poly poly = Poly::filled(4, kDegree, 1);
  for (int sample = 0; sample < 5; ++sample) {
    const double start = Stopwatch::now();
    for (std::size_t limb = 0; limb < poly.limbs(); ++limb) {
      modulus.to_ntt(poly[limb]);
      modulus.multiply(poly[limb], poly[0], poly[limb]);
      modulus.from_ntt(poly[limb]);
    }
    const double each = (Stopwatch::now() - start) / butterflies(kDegree);
    for (std::size_t degree = 2048; degree <= kMaxDegree; degree *= 2)
      watch.enter(operation, degree, each * butterflies(degree));
  }
}

// For one slot's polynomial. Sizes count its roots.
void time_roots(Stopwatch& watch, const char* operation, unsigned bits) {
  const Modulus modulus(next_batching_prime(std::uint64_t{1} << bits, kDegree));
  for (const std::size_t degree : {8, 64, 256}) {
    Poly roots(degree, 4 * polynomial::kRootSlots);
    secure_random().fill_below(modulus.value(), roots.values());
    watch.time(operation, degree, [&] { keep(polynomial::from_roots(roots, modulus)); }, roots.degree());
  }
}

// For one merge. It is timed at the degree that packing mostly has, whose keys fit a nearer cache.
void time_packing(Stopwatch& watch, std::size_t limbs) {
  constexpr std::size_t kUsualDegree = 4096;
  constexpr std::size_t kPicks = 16;
  const Ring ring(ring_of(kUsualDegree, limbs));
  const SecretKey secret(ring);
  const std::vector<std::uint32_t> elements = RingPacker::elements(kPicks);
  Bytes bytes(ciphertext_size(ring.parameters()) + elements.size() * switch_key_size(ring.parameters()));
  Writer out(bytes);
  secret.write_ciphertext(Poly::filled(1, kUsualDegree, 0), out);
  for (const std::uint32_t element : elements) secret.write_galois_key(element, out);
  Reader in(bytes);
  const SeededCiphertext seeded(ring, in);
  const RingPacker packer(ring, kPicks, in);
  const std::vector<RingPacker::Pick> picks(kPicks, {&seeded, 1});
  ThreadPool pool(1);
  keep(packer.pack(picks, pool));  // a query's many merges find the keys in the cache
  const double start = Stopwatch::now();
  keep(packer.pack(picks, pool));
  const double each = (Stopwatch::now() - start) / static_cast<double>(RingPacker::merges(kPicks));
  watch.enter("RingPacker::pack", limbs, each * butterflies(kDegree) / butterflies(kUsualDegree));
}

class Bench {
 public:
  Bench(Stopwatch& watch, const RingParameters& parameters)
      : watch_(watch),
        ring_(parameters),
        encoder_(parameters),
        secret_(ring_),
        bytes_(ciphertext_size(parameters)) {}

  void run() {
    time("encrypt", [&] {
      Writer out(bytes_);
      secret_.write_ciphertext(plaintext(), out);
    });
    Reader in(bytes_);
    const SeededCiphertext seeded(ring_, in);
    time("expand", [&] { fresh_ = seeded.expand(); });
    plain_operations();
    releases();

    Bytes keys(switch_key_size(ring_.parameters()));
    Writer out(keys);
    secret_.write_relinearisation_key(out);
    Reader key_reader(keys);
    products(Multiplier(ring_, key_reader));
    Reader again(keys);
    const SwitchKey key(ring_, again);
    const Ciphertext moving{ring_.zero(ring_.key_limbs()), fresh_.c1.copy(), true};
    time("rotate", [&] { keep(key.rotated(moving, 3)); });
  }

 private:
  template <class Action>
  void time(const char* operation, Action action, std::size_t calls = 1) {
    for (int sample = 0; sample < 3; ++sample) {
      keep(std::memset(other_work_.data(), sample, other_work_.size()));
      watch_.once(std::string("bfv ") + operation, ring_.limbs(), std::ref(action), calls);
    }
  }

  [[nodiscard]] Poly plaintext() const { return encoder_.from_slots(slots_.copy()); }

  void plain_operations() {
    Ciphertext sum = fresh_.copy();
    time("term", [&] { ring_.add(sum.c0, ring_.scaled(plaintext())); });
    time("factor", [&] { keep(ring_.as_factor(plaintext())); });
    time("ntt", [&] { sum.in_ntt_form ? ring_.from_ntt(sum) : ring_.to_ntt(sum); });
    // Powers and coefficients are too many for the nearer caches.
    std::vector<Poly> polys;
    while (polys.size() < 48) polys.push_back(fresh_.c0.copy());
    time(
        "accumulate",
        [&] {
          for (std::size_t i = 0; i < polys.size(); i += 3) {
            ring_.add_product(sum.c0, polys[i], polys[i + 2]);
            ring_.add_product(sum.c1, polys[i + 1], polys[i + 2]);
          }
        },
        polys.size() / 3);
  }

  void releases() {
    Bytes key_bytes(public_key_size(ring_.parameters()));
    time("key", [&] {
      Writer out(key_bytes);
      secret_.write_public_key(out);
    });
    std::optional<PublicKey> key;
    time("load key", [&] {
      Reader in(key_bytes);
      key.emplace(ring_, in);
    });
    Ciphertext ciphertext = fresh_.copy();
    time("rerandomise", [&] { key->rerandomise(ciphertext, false); });
    Bytes released(kFormat.size(kDegree, kDegree));
    time("release", [&] {
      Writer out(released);
      release(fresh_.copy(), *key, kFormat, out);
    });
    const Decryptor decryptor(ring_.parameters(), secret_, kFormat);
    watch_.time("bfv decrypt", 1, [&] {
      Reader in(released);
      keep(encoder_.to_slots(decryptor.decrypt(in)));
    });
  }

  void products(const Multiplier& multiplier) {
    Multiplier::Factor left;
    time("prepare", [&] { left = multiplier.prepare(fresh_.copy()); });
    const Multiplier::Factor right = multiplier.prepare(fresh_.copy());
    for (int sample = 0; sample < 2; ++sample) {
      Multiplier::Sum sum;
      const double start = Stopwatch::now();
      multiplier.add_product(sum, left, right);
      const double middle = Stopwatch::now();
      keep(multiplier.finish(std::move(sum)));
      watch_.enter("bfv tensor", ring_.limbs(), middle - start);
      watch_.enter("bfv finish", ring_.limbs(), Stopwatch::now() - middle);
    }
  }

  Stopwatch& watch_;
  // In a run, other work between two like operations drives their tables out of the core's own cache.
  Bytes other_work_ = Bytes(2 << 20);
  Ring ring_;
  Encoder encoder_;
  SecretKey secret_;
  Poly slots_ = encoder_.random_values(kDegree);
  Bytes bytes_;
  Ciphertext fresh_;
};

}  // namespace

void time_bfv_tables(Stopwatch& watch) {
  // A process makes a prime's tables once, so each sample needs a new prime.
  std::uint64_t prime = std::uint64_t{1} << 44;
  for (std::vector<Modulus> made; made.size() < 24;) {
    prime = next_batching_prime(prime + 1, kDegree);
    watch.once("bfv tables", 1, [&] { made.emplace_back(prime, kDegree); });
  }
}

void time_bfv(Stopwatch& watch) {
  time_ntts(watch, "ntt", 49);
  time_ntts(watch, "wide ntt", 60);
  time_roots(watch, "roots", 22);
  time_roots(watch, "wide roots", 36);
  time_roots(watch, "widest roots", 55);
  for (const std::size_t limbs : {1, 2, 4, 7}) Bench(watch, ring_of(kDegree, limbs)).run();
  for (const std::size_t limbs : {1, 2, 3, 5}) time_packing(watch, limbs);
}

}  // namespace psilab::calibration
