#include "crypto/vole/forecast.hpp"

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
  // Vectors of these sizes. A step takes over the memory that the one before has freed.
  const auto pages = [&](std::initializer_list<Count> vectors) {
    double seconds = 0;
    for (const Count bytes : vectors) seconds += costs::huge_vector_pages(cost, bytes);
    return costs::Work{seconds / costs::queries_sharing_pages(std::max(vectors), request.small_sizes.size())};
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
    run.compute(kLarge, pages({half, std::max(half, held * sizeof(Item))}));
    run.compute(kSmall, pages({half, half, columns * word, columns * word, size * sizeof(Item)}));
    vole.begin(columns);
    // Encoding is calibrated on words of 8 bytes. Twice that takes a fifth longer.
    run.compute(kSmall, {cost("BandMatrix::encode", size) * (word == sizeof(Item) ? 1.2 : 1)});
    const double packing = cost("PackedArray::PackedArray", columns);
    run.pass(kSmall, kLarge,
             costs::Traffic::batched(packed_size(columns, plan.value_bits), columns, kColumnsInMessage),
             {packing}, {packing + cost("Multiples::add", columns * word)});
    vole.finish(columns);
    run.compute(kSmall, costs::threaded(masking(size)));
    run.compute(kLarge, costs::threaded(masking(held) + cost("Multiples::add", held * word)));
    const double buffer = costs::pages_of_query(cost, 2 * list.remainders_bytes(), list.remainders_bytes(),
                                                request.small_sizes.size());
    run.pass(kLarge, kSmall, list.counts_bytes(), {cost("SortedList::encode", held)});
    run.pass(kLarge, kSmall, list.remainders_bytes(), {}, {cost("SortedList::SortedList", held) + buffer});
    run.compute(kSmall, costs::threaded(cost("SortedList::look_up", size)));
  });
}

}  // namespace psilab::protocols::rr22
