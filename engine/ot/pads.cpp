#include "ot/pads.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "ot/matrix.hpp"

namespace psilab::ot {

Bytes pads_of(std::span<const Seed> keys, std::size_t width) {
  Bytes pads(keys.size() * width);
  if (width <= sizeof(Seed)) {
    for (std::size_t i = 0; i < keys.size(); ++i) std::memcpy(&pads[i * width], keys[i].data(), width);
    return pads;
  }
  std::vector<Block> rows(keys.size());
  std::vector<Block> hashes(keys.size());
  std::ranges::transform(keys, rows.begin(), [](const Seed& key) { return std::bit_cast<Block>(key); });
  for (std::size_t done = 0; done < width; done += sizeof(Block)) {
    hash_rows(rows, done * keys.size(), hashes);
    for (std::size_t i = 0; i < keys.size(); ++i)
      std::memcpy(&pads[i * width + done], &hashes[i], std::min(sizeof(Block), width - done));
  }
  return pads;
}

std::vector<Seed> one_of_each(std::span<const KeyPair> pairs, std::size_t which) {
  std::vector<Seed> keys(pairs.size());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = pairs[i][which];
  return keys;
}

}  // namespace psilab::ot
