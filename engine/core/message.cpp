#include "core/message.hpp"

#include <algorithm>
#include <cstring>

#include "core/cpu.hpp"
#include "core/error.hpp"

namespace psilab {
namespace {

// The value that starts `bit` bits into `packed`, without reading past its end.
std::uint64_t value_at(std::span<const std::byte> packed, std::size_t bit, unsigned width) {
  Uint128 window = 0;
  std::memcpy(&window, packed.data() + bit / 8, std::min(sizeof window, packed.size() - bit / 8));
  return static_cast<std::uint64_t>((window >> (bit % 8)) & low_bits(width));
}

void check_residue(std::uint64_t value, std::uint64_t modulus) {
  if (value >= modulus) throw Error("A message holds ", value, " where a value below ", modulus, " belongs.");
}

template <class Byte>
std::span<Byte> take(std::span<Byte>& rest, std::size_t size) {
  if (size > rest.size())
    throw Error("A message has ", rest.size(), " bytes left where ", size, " are needed.");
  const std::span<Byte> taken = rest.first(size);
  rest = rest.subspan(size);
  return taken;
}

}  // namespace

void Writer::seed(const Seed& seed) {
  std::memcpy(take(rest_, seed.size()).data(), seed.data(), seed.size());
}

void Writer::bits(std::span<const std::uint64_t> values, unsigned width) {
  if (values.empty()) return;
  vectorised([values, width, start = take(rest_, packed_size(values.size(), width)).data()] {
    std::byte* out = start;
    std::uint64_t pending = 0;
    unsigned filled = 0;
    for (const std::uint64_t value : values) {
      pending |= value << filled;
      filled += width;
      if (filled >= 64) {
        std::memcpy(out, &pending, 8);
        out += 8;
        filled -= 64;
        pending = value >> 1 >> (width - filled - 1);
      }
    }
    std::memcpy(out, &pending, divide_up(filled, 8));
  });
}

std::span<const std::byte> Reader::bytes(std::size_t size) {
  return take(rest_, size);
}

Seed Reader::seed() {
  Seed seed{};
  std::memcpy(seed.data(), bytes(seed.size()).data(), seed.size());
  return seed;
}

void Reader::bits(std::span<std::uint64_t> values, unsigned width) {
  vectorised([values, width, packed = bytes(packed_size(values.size(), width))] {
    // One 8-byte load holds a value of up to 57 bits at any offset, but must stay inside the message.
    const std::size_t quick =
        width <= 57 && packed.size() >= 8 ? std::min(values.size(), (packed.size() - 7) * 8 / width) : 0;
    const auto mask = static_cast<std::uint64_t>(low_bits(width));
    for (std::size_t i = 0; i < quick; ++i) {
      std::uint64_t window = 0;
      std::memcpy(&window, packed.data() + i * width / 8, 8);
      values[i] = (window >> (i * width % 8)) & mask;
    }
    for (std::size_t i = quick; i < values.size(); ++i) values[i] = value_at(packed, i * width, width);
  });
}

void Reader::residues(std::span<std::uint64_t> values, std::uint64_t modulus) {
  bits(values, bit_length(modulus));
  const std::uint64_t largest = vectorised([values] {
    std::uint64_t most = 0;
    for (const std::uint64_t value : values) most = std::max(most, value);
    return most;
  });
  check_residue(largest, modulus);
}

std::uint64_t Reader::one_residue(std::size_t count, std::size_t index, std::uint64_t modulus) {
  const unsigned width = bit_length(modulus);
  const std::uint64_t value = value_at(bytes(packed_size(count, width)), index * width, width);
  check_residue(value, modulus);
  return value;
}

}  // namespace psilab
