#include "calibration/stopwatch.hpp"
#include "core/error.hpp"
#include "core/sort.hpp"
#include "crypto/bfv/ring_parameters.hpp"
#include "families/oprf/mask_index.hpp"
#include "families/polynomial/bins.hpp"
#include "hashing/compress.hpp"
#include "hashing/cuckoo_filter.hpp"
#include "hashing/cuckoo_table.hpp"
#include "hashing/packed_array.hpp"
#include "hashing/permutation_hash.hpp"

namespace psilab::calibration {
namespace {

// One size that fits the caches, and one that does not.
constexpr std::array<std::size_t, 2> kSizes{1 << 13, 1 << 19};

void time_tables(Stopwatch& watch, std::span<const Item> wide, ThreadPool& pool) {
  const std::size_t size = wide.size();
  std::vector<Item> items(wide.begin(), wide.end());
  for (Item& item : items) item &= low_bits(64);
  const hashing::CuckooShape shape{.functions = 4, .bins = size + size / 15};
  const hashing::PermutationHash hash(shape, secure_random().seed());
  std::vector<std::uint32_t> bins(size * shape.functions);
  watch.time("PermutationHash::locate", size, [&] { hash.locate(items, bins); });
  watch.once("CuckooTable::CuckooTable", size,
             [&] { keep(hashing::CuckooTable(shape, bins, secure_random())); });
  // Each table is about as full as `auto` makes it.
  const hashing::CuckooShape tight{.functions = 3, .bins = size + size / 6};
  std::vector<std::uint32_t> fewer(size * tight.functions);
  hashing::PermutationHash(tight, secure_random().seed()).locate(items, fewer);
  watch.once("CuckooTable of 3 functions", size,
             [&] { keep(hashing::CuckooTable(tight, fewer, secure_random())); });
  std::vector<Item> held(size);
  watch.time("gather", size, [&] {
    for (std::size_t i = 0; i < size; ++i) held[i] = items[std::min<std::size_t>(bins[4 * i], size - 1)];
    keep(held);
  });
  watch.time("PermutationHash::stored", size, [&] {
    for (std::size_t i = 0; i < size; ++i) held[i] = hash.stored(items[i], i % 4);
    keep(held);
  });

  constexpr std::size_t kBins = 8192;
  constexpr std::size_t kRoots = 64;
  const polynomial::Layout layout{.shape = {.functions = 3, .bins = kBins},
                                  .ring_degree = kBins,
                                  .plain_modulus = bfv::next_batching_prime(1 << 22, kBins),
                                  .bin_size = round_up(4 * size / kBins + 32, kRoots),
                                  .partitions = divide_up(4 * size / kBins + 32, kRoots)};
  const polynomial::HashedSet hashed(items, 64, false, layout, {}, pool);
  watch.time("Bins::Bins", 3 * size, [&] { keep(polynomial::Bins(hashed, layout, false, pool)); });

  // Fetching a polynomial's root and storing its coefficient, once for each item. That is what making the
  // polynomials takes beyond "roots".
  const polynomial::Bins shuffled(hashed, layout, true, pool);
  const bfv::Modulus modulus(layout.plain_modulus);
  const double start = Stopwatch::now();
  keep(shuffled.polynomials(0, 0, modulus));
  const double a_slot = (Stopwatch::now() - start) / kBins;
  const double multiplying = costs::Costs(watch.curves())("roots", kRoots);
  watch.enter("Bins::coefficients", size,
              std::max(a_slot - multiplying, a_slot / 4) / kRoots * static_cast<double>(size));
}

void time_meeting(Stopwatch& watch, std::size_t size) {
  oprf::MaskIndex index(random_words<Item>(size));
  constexpr unsigned kMaskBits = 70;
  constexpr std::size_t kMasks = 1 << 17;
  std::vector<Item> masks = random_words<Item>(kMasks);
  for (Item& mask : masks) mask &= low_bits(kMaskBits);
  const hashing::PackedArray others(masks, kMaskBits);
  const double start = Stopwatch::now();
  for (std::size_t i = 0; i < kMasks; ++i) index.meet(others[i]);
  keep(index);
  watch.enter("MaskIndex::meet", size, (Stopwatch::now() - start) / kMasks * static_cast<double>(size));
}

void time_lists(Stopwatch& watch, std::vector<Item> items) {
  const std::size_t size = items.size();
  watch.time("shuffle", size, [&] { std::ranges::shuffle(items, secure_random()); });

  watch.once("sort", size, [&] { sort_hashes(items); });
  watch.time("CuckooFilter::insert", size, [&] {
    hashing::CuckooFilter filter({.buckets = round_up(size * 5 / 18, 2), .fingerprint_bits = 56});
    for (const Item tag : items) keep(filter.insert(filter.entry_of(tag)));
  });
}

}  // namespace

void time_sets(Stopwatch& watch) {
  ThreadPool pool(1);
  ItemSet texts;
  while (texts.size() < kSizes.front()) texts.add_bytes(text("www.example-", texts.size(), ".org"));
  watch.time("hash", texts.size(), [&] { keep(hashing::compress(texts, 128, {}, pool)); });
  for (const std::size_t size : kSizes) {
    std::vector<Item> items = random_words<Item>(size);
    time_tables(watch, items, pool);
    time_lists(watch, std::move(items));
  }
  // A fuller index mispredicts more branches. From 2^16 masks on it is a quarter to a half full.
  for (const std::size_t size : {1 << 13, 3 << 14, 3 << 17}) time_meeting(watch, size);
}

}  // namespace psilab::calibration
