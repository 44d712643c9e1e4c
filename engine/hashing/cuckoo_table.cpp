#include "hashing/cuckoo_table.hpp"

#include <bit>
#include <utility>

#include "core/error.hpp"
#include "core/numbers.hpp"

namespace psilab::hashing {

CuckooTable::CuckooTable(const CuckooShape& shape, std::span<const std::uint32_t> locations, Prng& random)
    : shape_(shape),
      locations_(locations),
      occupants_(shape.bins, kEmpty),
      functions_(shape.bins),
      full_(divide_up(shape.bins, 64)) {
  const std::size_t items = locations.size() / shape.functions;
  for (std::size_t item = 0; item < items; ++item) {
    if (!insert(static_cast<std::uint32_t>(item), random)) {
      throw Error("Cuckoo hashing failed at item ", item + 1, " of ", items, " in ", shape.bins,
                  " bins, after ", shape.max_evictions,
                  " evictions. Raise hashing.bins or hashing.max_evictions.");
    }
  }
}

bool CuckooTable::insert(std::uint32_t item, Prng& random) {
  const unsigned count = shape_.functions;
  unsigned evicted_by = count;  // the function that the item has just lost its bin under; none yet
  for (std::uint64_t evictions = 0;; ++evictions) {
    const std::uint32_t* bins = &locations_[std::size_t{item} * count];
    unsigned full = 0;
    for (unsigned j = 0; j < count; ++j) full |= ((full_[bins[j] / 64] >> (bins[j] % 64)) & 1U) << j;

    auto function = static_cast<unsigned>(std::countr_one(full));
    if (function < count) {
      const std::uint32_t bin = bins[function];
      full_[bin / 64] |= std::uint64_t{1} << (bin % 64);
      occupants_[bin] = item;
      functions_[bin] = static_cast<std::uint8_t>(function);
      return true;
    }
    if (evictions == shape_.max_evictions) return false;
    function = static_cast<unsigned>(scale_to(random(), evicted_by < count ? count - 1 : count));
    function += function >= evicted_by ? 1 : 0;
    item = std::exchange(occupants_[bins[function]], item);
    evicted_by = std::exchange(functions_[bins[function]], static_cast<std::uint8_t>(function));
  }
}

}  // namespace psilab::hashing
