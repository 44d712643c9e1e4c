#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "core/aes.hpp"
#include "core/item_set.hpp"
#include "hashing/shape.hpp"

namespace psilab::hashing {

// Permutation-based hashing (Arbitman, Naor and Segev) for any number of bins.
//
// An item is remainder * bins + place. AES turns the remainder into one offset that picks the table and one
// offset for each function, and these shift the place. So a bin, a function's index and the remainder give
// the item back, and a table need only store the last two.
//
// Items with one remainder move together, so consecutive or narrow numbers would jam a table. Two Feistel
// rounds therefore come first: the quotient shifts the place, and the place flips the quotient's lowest bits.
// That deals any set to at least kLeastRemainders remainders, at unrelated places.
class PermutationHash {
 public:
  // At most 2^32 bins. Distinct locations need as many bins in a table as there are functions.
  PermutationHash(const CuckooShape& shape, const Seed& key);

  // Writes shape.functions bins for each item. Table k holds the bins from k * shape.bins_per_table().
  // Threads may call this at once.
  void locate(std::span<const Item> items, std::span<std::uint32_t> bins) const;

  [[nodiscard]] Item remainder(Item item) const { return split(item).remainder; }

  // What a bin stores. Without the function's index, two items with one remainder could match.
  [[nodiscard]] Item stored(Item item, unsigned function) const {
    return remainder(item) * shape_.functions + function;
  }

  // How many values stored() can give for items of `item_bits` bits.
  static Item stored_values(const CuckooShape& shape, unsigned item_bits) {
    return ((low_bits(item_bits) / shape.bins | (kLeastRemainders - 1)) + 1) * shape.functions;
  }

 private:
  static constexpr std::uint64_t kLeastRemainders = 256;

  struct Parts {
    Item remainder;
    std::uint32_t place;
  };

  [[nodiscard]] Parts split(Item item) const {
    const Item quotient = item >> 64 == 0 ? static_cast<std::uint64_t>(item) / shape_.bins
                                          : item / shape_.bins;  // the first is one instruction
    const auto folded = static_cast<std::uint64_t>(quotient ^ quotient >> 64);
    std::uint64_t place =
        static_cast<std::uint64_t>(item - quotient * shape_.bins) + scale_to(mix(~folded), shape_.bins);
    place = std::min(place, place - shape_.bins);
    return {quotient ^ scale_to(mix(place), kLeastRemainders), static_cast<std::uint32_t>(place)};
  }

  // Only spreads numbers, and hides nothing.
  [[nodiscard]] std::uint64_t mix(std::uint64_t word) const {
    word = (word ^ salt_[0]) * 0x9e3779b97f4a7c15;
    return (word ^ word >> 32 ^ salt_[1]) * 0xbf58476d1ce4e5b9;
  }

  CuckooShape shape_;
  Seed key_;
  std::array<std::uint64_t, 2> salt_{};
};

}  // namespace psilab::hashing
