#pragma once

#include <cstdint>
#include <vector>

#include "core/aes.hpp"
#include "core/item_set.hpp"
#include "core/thread_pool.hpp"

// Items of any length as numbers of one width.
namespace psilab::hashing {

inline bool fits(const ItemSet& set, unsigned bits) {
  return !set.is_text() && set.item_bits() <= bits;
}

// Numbers that fit stay as they are. Texts and wider numbers are hashed with keyed BLAKE2b.
std::vector<Item> compress(const ItemSet& set, unsigned bits, const Seed& key, ThreadPool& pool);

// The same with no value twice, in any order.
std::vector<Item> compress_distinct(const ItemSet& set, unsigned bits, const Seed& key, ThreadPool& pool);

// log2 of the expected number of false matches when `asked` items meet `held` items, all hashed to `bits`
// bits.
double false_matches_log2(std::uint64_t held, std::uint64_t asked, unsigned bits);

// The fewest bits that keep that below 2^target_log2.
unsigned bits_for_false_matches(std::uint64_t held, std::uint64_t asked, double target_log2);

}  // namespace psilab::hashing
