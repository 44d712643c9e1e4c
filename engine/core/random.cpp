#include "core/random.hpp"

#include <sodium.h>

#include <algorithm>

#include "core/cpu.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"

namespace psilab {
namespace {

// Rejection sampling from words of the given type, cut to the bound's length.
template <class Word>
void fill_by_rejection(Prng& random, std::uint64_t bound, std::span<std::uint64_t> values) {
  const auto mask = static_cast<Word>(low_bits(ceil_log2(bound)));
  std::array<Word, 1024> words;
  while (!values.empty()) {
    const std::size_t count = std::min(words.size(), values.size());
    random.fill(std::as_writable_bytes(std::span(words.data(), count)));
    const std::size_t kept = vectorised([=, in = words.data(), out = values.data()] {
      // Moduli lie just below a power of two, so most batches lose nothing and need only this first loop.
      std::uint64_t rejected = 0;
      for (std::size_t i = 0; i < count; ++i) {
        out[i] = in[i] & mask;
        rejected += out[i] >= bound ? 1 : 0;
      }
      if (rejected == 0) return count;
      std::size_t next = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint64_t value = in[i] & mask;
        out[next] = value;
        next += value < bound ? 1 : 0;
      }
      return next;
    });
    values = values.subspan(kept);
  }
}

Seed system_seed() {
  if (sodium_init() < 0) throw Error("libsodium found no source of randomness.");
  Seed seed{};
  randombytes_buf(seed.data(), seed.size());
  return seed;
}

}  // namespace

void Prng::fill(std::span<std::byte> bytes) {
  static constexpr std::array<std::byte, 8192> kZeros{};
  for (std::size_t done = 0; done < bytes.size(); done += kZeros.size()) {
    aes_.encrypt(std::span(kZeros).first(std::min(kZeros.size(), bytes.size() - done)), bytes.data() + done);
  }
}

Seed Prng::seed() {
  Seed seed{};
  fill(std::as_writable_bytes(std::span(seed)));
  return seed;
}

std::uint64_t Prng::below(std::uint64_t bound) {
  const auto mask = static_cast<std::uint64_t>(low_bits(ceil_log2(bound)));
  std::uint64_t value = (*this)() & mask;
  while (value >= bound) value = (*this)() & mask;
  return value;
}

void Prng::fill_below(std::uint64_t bound, std::span<std::uint64_t> values) {
  if (ceil_log2(bound) <= 32) {
    fill_by_rejection<std::uint32_t>(*this, bound, values);
  } else {
    fill_by_rejection<std::uint64_t>(*this, bound, values);
  }
}

Prng& secure_random() {
  thread_local Prng random(system_seed());
  return random;
}

}  // namespace psilab
