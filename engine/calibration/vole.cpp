#include "calibration/stopwatch.hpp"
#include "core/huge_vector.hpp"
#include "core/random.hpp"
#include "crypto/vole/code.hpp"
#include "crypto/vole/keyed_hash.hpp"
#include "crypto/vole/tree.hpp"
#include "hashing/band_matrix.hpp"
#include "hashing/sorted_list.hpp"

namespace psilab::calibration {
namespace {

void time_store(Stopwatch& watch, const std::vector<Item>& items, ThreadPool& pool) {
  using hashing::BandMatrix;
  const hashing::BandShape shape = hashing::band_shape_for(items.size(), -43);
  std::optional<BandMatrix> matrix;
  watch.once("BandMatrix::BandMatrix", items.size(), [&] { matrix.emplace(shape, Seed{}, items, pool); });
  watch.once("BandMatrix::encode", items.size(), [&] {
    keep(matrix->encode<std::uint64_t>(
        [](const BandMatrix::Batch& batch, std::span<std::uint64_t> values) {
          std::ranges::copy(batch.indices, values.begin());
        },
        BandMatrix::Spare::kRandom));
  });
  const std::vector<Uint128> store = random_words<Uint128>(shape.columns);
  watch.once("BandMatrix::decode", items.size(), [&] {
    matrix->decode(store,
                   [](const BandMatrix::Batch& /*batch*/, std::span<Uint128> values) { keep(values); });
  });
}

void time_list(Stopwatch& watch, std::vector<Uint128> masks) {
  using hashing::SortedList;
  constexpr unsigned kBits = 80;
  for (Uint128& mask : masks) mask &= low_bits(kBits);
  const SortedList::Format format(masks.size(), kBits);
  std::vector<Uint128> copy = masks;
  std::optional<SortedList::Code> code;
  watch.once("SortedList::encode", masks.size(), [&] { code = SortedList::encode(format, std::move(copy)); });
  const std::span remainders = code->remainders.bytes();
  Bytes received(remainders.begin(), remainders.end());
  std::optional<SortedList> list;
  watch.once("SortedList::SortedList", masks.size(),
             [&] { list.emplace(format, code->counts, std::move(received)); });
  std::vector<std::uint8_t> found(masks.size());
  watch.once("SortedList::look_up", masks.size(), [&] { list->look_up(masks, found); });
}

template <class Value>
void time_code(Stopwatch& watch, const char* operation, std::size_t length, ThreadPool& pool) {
  std::vector head = huge_vector<Value>(length / 2);
  std::vector tail = huge_vector<Value>(length / 2);
  watch.once(operation, length, [&] { vole::compress<Value>(Seed{}, head, tail, pool); });
}

}  // namespace

void time_vole(Stopwatch& watch) {
  ThreadPool pool(1);
  for (const std::size_t size : {1 << 13, 1 << 18}) {
    const std::vector<Item> items = random_words<Item>(size);
    time_store(watch, items, pool);
    time_list(watch, items);
    time_code<Uint128>(watch, "vole compress", 4 * size, pool);
    time_code<std::uint64_t>(watch, "vole compress words", 4 * size, pool);
  }

  for (const std::size_t size : {32, 256, 2048}) {
    const std::vector<ot::KeyPair> keys(ceil_log2(size));
    std::vector<Uint128> sums(2 * keys.size());
    std::vector<Uint128> leaves(size);
    constexpr std::size_t kTrees = 16;  // a small one takes little longer than reading the clock
    const auto expand = [&] {
      for (std::size_t tree = 0; tree < kTrees; ++tree)
        vole::Tree(Seed{}, tree, size).expand(keys, sums, leaves);
    };
    watch.time("vole tree", size, expand, kTrees);
  }
  const std::vector<Uint128> keys = random_words<Uint128>(2048);
  std::vector<Uint128> blocks(keys.size());
  watch.time("hash_under_keys", keys.size(), [&] { vole::hash_under_keys(keys, blocks); });
  const std::vector<Uint128> ones(keys.size(), 1);
  watch.time("PackedArray::PackedArray", ones.size(), [&] { keep(hashing::PackedArray(ones, 62)); });
  const vole::Multiples<Uint128> multiples(keys[0]);
  watch.time("Multiples::add", keys.size() * sizeof(Uint128), [&] {
    multiples.add(keys, blocks);
    keep(blocks);
  });
}

}  // namespace psilab::calibration
