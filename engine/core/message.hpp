#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/aes.hpp"
#include "core/numbers.hpp"

// Messages as bytes. Every size follows from public parameters, so a message holds no lengths or tags.
namespace psilab {

using Bytes = std::vector<std::byte>;

constexpr std::size_t packed_size(std::size_t count, unsigned width) {
  return divide_up(count * width, 8);
}

// Fills a buffer from its start. Each call begins on a new byte.
class Writer {
 public:
  explicit Writer(std::span<std::byte> buffer) : rest_(buffer) {}

  void seed(const Seed& seed);
  // Each value is below 2^width, and width is 1 to 64.
  void bits(std::span<const std::uint64_t> values, unsigned width);

 private:
  std::span<std::byte> rest_;
};

// Reads what a Writer wrote. Throws where the bytes run out or a value is out of range.
class Reader {
 public:
  explicit Reader(std::span<const std::byte> message) : rest_(message) {}

  std::span<const std::byte> bytes(std::size_t size);
  Seed seed();
  void bits(std::span<std::uint64_t> values, unsigned width);
  // Values that were written with the modulus's bit length.
  void residues(std::span<std::uint64_t> values, std::uint64_t modulus);
  // One of `count` such values, passing over the others.
  std::uint64_t one_residue(std::size_t count, std::size_t index, std::uint64_t modulus);

 private:
  std::span<const std::byte> rest_;
};

}  // namespace psilab
