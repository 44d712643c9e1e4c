#pragma once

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
class PermutationHash {
 public:
  // At most 2^32 bins. Distinct locations need as many bins in a table as there are functions.
  PermutationHash(const CuckooShape& shape, const Seed& key);

  // Writes shape.functions bins for each item. Table k holds the bins from k * shape.bins_per_table().
  // Threads may call this at once.
  void locate(std::span<const Item> items, std::span<std::uint32_t> bins) const;

  [[nodiscard]] Item remainder(Item item) const {
    return item >> 64 == 0 ? static_cast<std::uint64_t>(item) / shape_.bins
                           : item / shape_.bins;  // the first is one instruction
  }

  // What a bin stores. Without the function's index, two items with one remainder could match.
  [[nodiscard]] Item stored(Item item, unsigned function) const {
    return remainder(item) * shape_.functions + function;
  }

  // How many values stored() can give for items of `item_bits` bits.
  static Item stored_values(const CuckooShape& shape, unsigned item_bits) {
    return (low_bits(item_bits) / shape.bins + 1) * shape.functions;
  }

 private:
  CuckooShape shape_;
  Seed key_;
};

}  // namespace psilab::hashing
