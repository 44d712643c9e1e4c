#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/thread_pool.hpp"
#include "crypto/bfv/noise.hpp"
#include "crypto/bfv/secret_key.hpp"
#include "crypto/bfv/switch_key.hpp"

namespace psilab::bfv {

// Gathers one coefficient from each of many ciphertexts in a single one (Chen, Dai, Kim and Song, 2021).
// The work depends on their number alone: about one key switch each.
class RingPacker {
 public:
  struct Pick {
    const SeededCiphertext* source;
    std::size_t coefficient;
  };

  // The Galois keys that it reads, in order, for up to `most_picks` picks at once.
  static std::vector<std::uint32_t> elements(std::size_t most_picks);
  // Each takes one key switch.
  static std::size_t merges(std::size_t picks);
  static Noise noise(const RingParameters& ring, std::size_t picks);

  // The picks land at these coefficients, multiplied by factor(). The other coefficients mean nothing.
  static std::vector<std::size_t> positions(std::size_t degree, std::size_t picks);
  static std::uint64_t factor(std::size_t picks) { return std::bit_ceil(picks); }

  RingPacker(const Ring& ring, std::size_t most_picks, Reader& in);

  // Two or more picks. The result is in coefficient form.
  [[nodiscard]] Ciphertext pack(std::span<const Pick> picks, ThreadPool& pool) const;

 private:
  struct Level {
    std::uint32_t element;
    SwitchKey key;
    Poly monomial;
  };

  [[nodiscard]] Ciphertext subtree(std::span<const Pick> picks, unsigned height) const;
  void merge(Ciphertext& left, std::optional<Ciphertext> right, const Level& level) const;

  const Ring& ring_;
  std::vector<Level> levels_;
};

}  // namespace psilab::bfv
