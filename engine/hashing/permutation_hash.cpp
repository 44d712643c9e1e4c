#include "hashing/permutation_hash.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "core/error.hpp"

namespace psilab::hashing {
namespace {

// Independent offsets below `range`, or a uniform choice of distinct ones.
void draw_offsets(const std::uint64_t* words, unsigned count, std::uint64_t range, bool distinct,
                  std::uint64_t* offsets) {
  for (unsigned j = 0; j < count; ++j) offsets[j] = scale_to(words[j], distinct ? range - j : range);
  if (!distinct) return;
  // Fisher-Yates without its array: draw i put the value from place range - 1 - i in the place that it took.
  for (unsigned j = count; j-- > 1;) {
    for (unsigned i = j; i-- > 0;) offsets[j] = offsets[j] == offsets[i] ? range - 1 - i : offsets[j];
  }
}

}  // namespace

PermutationHash::PermutationHash(const CuckooShape& shape, const Seed& key) : shape_(shape), key_(key) {
  if (shape.functions == 0 || shape.functions > kMaxFunctions || shape.tables == 0 || shape.bins == 0 ||
      shape.bins % shape.tables != 0 || shape.bins > (std::uint64_t{1} << 32) ||
      (shape.distinct && shape.bins_per_table() < shape.functions)) {
    throw Error("There is no hash table of ", shape.bins, " bins in ", shape.tables, " tables with ",
                shape.functions, " functions.");
  }
  static_assert(sizeof key >= sizeof salt_);
  std::memcpy(salt_.data(), key.data(), sizeof salt_);  // the key is public
}

void PermutationHash::locate(std::span<const Item> items, std::span<std::uint32_t> bins) const {
  constexpr std::size_t kBatch = 256;
  const CuckooShape shape = shape_;
  const std::uint64_t size = shape.bins_per_table();
  const std::size_t blocks = divide_up(shape.functions + (shape.tables > 1 ? 1 : 0), 2);
  Aes aes = Aes::blocks(key_);
  std::vector<Uint128> inputs(kBatch * blocks);
  std::vector<std::uint64_t> words(2 * inputs.size());
  std::array<std::uint32_t, kBatch> places{};
  std::array<std::uint64_t, kMaxFunctions> offsets{};

  for (std::size_t first = 0; first < items.size(); first += kBatch) {
    const std::size_t count = std::min(kBatch, items.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      const auto [rest, place] = split(items[first + i]);
      places[i] = place;
      for (std::size_t block = 0; block < blocks; ++block) inputs[i * blocks + block] = rest * blocks + block;
    }
    aes.encrypt(std::as_bytes(std::span(inputs).first(count * blocks)),
                reinterpret_cast<std::byte*>(words.data()));

    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t* own = &words[2 * i * blocks];
      std::uint64_t place = places[i];
      std::uint64_t table = 0;
      if (shape.tables > 1) {
        table = places[i] % shape.tables + scale_to(own[shape.functions], shape.tables);
        table -= table >= shape.tables ? shape.tables : 0;
        place = places[i] / shape.tables;
      }
      draw_offsets(own, shape.functions, size, shape.distinct, offsets.data());
      for (unsigned j = 0; j < shape.functions; ++j) {
        const std::uint64_t shifted = place + offsets[j];
        bins[(first + i) * shape.functions + j] =
            static_cast<std::uint32_t>(table * size + std::min(shifted, shifted - size));
      }
    }
  }
}

}  // namespace psilab::hashing
