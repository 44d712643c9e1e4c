#include "crypto/vole/forecast.hpp"

#include "core/huge_vector.hpp"
#include "costs/pages.hpp"
#include "crypto/vole/silent.hpp"
#include "protocols/rr22/plan.hpp"

namespace psilab::protocols::rr22 {

void forecast(const Plan& plan, costs::Forecast& run) {
  const Request& request = plan.request;
  const costs::Costs& cost = run.cost;
  const Count held = request.large_size;
  const Count word = vole::word_bytes(plan.value_bits);
  const hashing::SortedList::Format list = plan.list();
  const vole::Exchanges vole(run, kLarge, kSmall, plan.value_bits);
  const auto masking = [&](Count items) {
    return cost("BandMatrix::decode", items) + cost("hash_under_keys", items);
  };
  // A step takes over the memory that the one before has freed, and huge pages take about half the time.
  const auto pages = [&](Count bytes, Count largest) {
    return costs::Work{costs::pages_of_query(cost, bytes, largest, request.small_sizes.size()) /
                       (largest < kLeastHugeBytes ? 1 : 2)};
  };

  run.pass(kLarge, kSmall, sizeof(Seed));
  vole.set_up(plan.group_prices);
  run.compute_once(request.compressing(held));
  run.for_queries(request.small_sizes, [&](Count size) {
    const Count columns = plan.stores.at(size).columns;
    run.pass(kSmall, kLarge, sizeof(Seed), {}, {cost("BandMatrix::BandMatrix", held)});
    run.compute(kSmall, request.compressing(size));
    run.compute(kSmall, {cost("BandMatrix::BandMatrix", size)});
    const Count half = vole::Layout(columns).noise_length() / 2 * sizeof(Item);
    const Count longest = std::max(half, held * sizeof(Item));
    run.compute(kLarge, pages(half + longest, longest));
    run.compute(kSmall, pages(2 * half + 2 * columns * word + size * sizeof(Item), half));
    vole.begin(columns);
    // Encoding is calibrated on words of 8 bytes. Twice that takes a fifth longer.
    run.compute(kSmall, {cost("BandMatrix::encode", size) * (word == sizeof(Item) ? 1.2 : 1)});
    const double packing = cost("PackedArray::PackedArray", columns);
    run.pass(kSmall, kLarge, {packed_size(columns, plan.value_bits), divide_up(columns, kColumnsInMessage)},
             {packing}, {packing + cost("Multiples::add", columns * word)});
    vole.finish(columns);
    run.compute(kSmall, costs::threaded(masking(size)));
    run.compute(kLarge, costs::threaded(masking(held) + cost("Multiples::add", held * word)));
    const double buffer = pages(2 * list.remainders_bytes(), list.remainders_bytes()).seconds;
    run.pass(kLarge, kSmall, list.counts_bytes(), {cost("SortedList::encode", held)});
    run.pass(kLarge, kSmall, list.remainders_bytes(), {},
             {cost("SortedList::SortedList", held) + 2 * buffer});
    run.compute(kSmall, costs::threaded(cost("SortedList::look_up", size)));
  });
}

}  // namespace psilab::protocols::rr22
