#include <set>

#include "costs/cuckoo.hpp"
#include "costs/pages.hpp"
#include "crypto/bfv/last_products.hpp"
#include "crypto/bfv/prices.hpp"
#include "crypto/bfv/ring_packer.hpp"
#include "crypto/bfv/slot_shuffler.hpp"
#include "protocols/cm25/flow.hpp"

namespace psilab::protocols::cm25 {
namespace {

using bfv::Prices;
using KnownPrimes = std::set<std::pair<Count, std::size_t>>;  // each with a ring's degree

// The seconds of one exchange.
struct Exchange {
  double asking;
  double answering;
  double reading;
};

// From an item's differences to their products, with the re-randomising.
double product_seconds(const Plan& plan, const costs::Costs& cost) {
  const Prices table(cost, plan.sender.ring);
  const Prices masked(cost, plan.masked_ring());
  const double functions = plan.table.shape.functions;
  const double sent = plan.flow.sender_partitioning + 1;
  if (plan.flow.products == Products::kQuads) {
    const auto tensor_product = [](const Prices& ring) {
      return 2.5 * ring.ntt + ring.tensor / 2 + ring.rotate;
    };
    return sent * (2 * (tensor_product(table) + table.rerandomise) + tensor_product(masked) + masked.ntt);
  }
  const double covering = sent < functions ? functions * table.rerandomise : 0;
  if (plan.flow.products == Products::kGeneral) return covering + (functions - sent) * table.product();
  // As a general product over that many limbs, but that its factors are converted twice.
  const Prices pair(cost, plan.sender.ring.degree, bfv::PairMultiplier::factor_limbs(plan.sender.ring));
  return covering + sent * pair.product();
}

Exchange slot_exchange(const Plan& plan, const costs::Costs& cost) {
  const Prices table(cost, plan.sender.ring);
  const Prices masked(cost, plan.masked_ring());
  const Prices masks(cost, plan.receiver.ring);
  const Prices result(cost, plan.result_ring());
  const double functions = plan.table.shape.functions;
  const double sent = plan.flow.sender_partitioning + 1;
  const double returned = plan.flow.receiver_partitioning + 1;
  const auto pieces = static_cast<double>(divide_up(plan.sender.ring.degree, plan.receiver.ring.degree));
  const double shuffle = (plan.flow.lower_shuffle ? masks.ntt : 0) +
                         bfv::SlotShuffler::steps(plan.receiver.ring.degree) * result.rotate + result.ntt;
  return {functions * (table.expand + table.term) + product_seconds(plan, cost) +
              sent * (masked.term + masked.release + pieces * masks.encrypt),
          sent * (table.decrypt + pieces * (masks.expand + masks.term)) +
              pieces * ((sent - returned) * masks.product() +
                        returned * (masks.factor + masks.ntt + shuffle + result.release)),
          returned * pieces * masks.decrypt};
}

void forecast_table(const Plan& plan, costs::Forecast& forecast, Count held) {
  const costs::Costs& cost = forecast.cost;
  const Count bins = plan.table.shape.bins;
  forecast.compute(kLarge, {cost("memory", 4 * held * plan.table.shape.functions + 5 * bins)});
  forecast.compute(kLarge, costs::threaded(costs::locating(cost, plan.table.shape.functions, held)));
  forecast.compute(kLarge, {costs::filling_cuckoo_table(cost, plan.table.shape.functions, held) +
                            (plan.table.hashed ? cost("sort", held) : 0)});
  const Count ciphertexts = plan.table_ciphertexts();
  const Count bytes = ciphertexts * bfv::ciphertext_size(plan.sender.ring);
  // Empty bins come at random, so filling the slots takes twice as long as its two operations alone.
  const double encrypting = static_cast<double>(ciphertexts) * Prices(cost, plan.sender.ring).encrypt +
                            2 * (cost("gather", held) + cost("PermutationHash::stored", bins));
  forecast.pass(kLarge, kSmall, costs::Traffic::batched(bytes, ciphertexts, kCiphertextsPerMessage),
                {encrypting, static_cast<double>(ciphertexts)}, {cost("memory", bytes)});
}

// Adds the ring's primes to those that a party knows, and gives the time for the new ones' tables.
double add_tables(const costs::Costs& cost, const bfv::RingParameters& ring, KnownPrimes& known) {
  const std::size_t before = known.size();
  for (const Counts& primes : {ring.primes, ring.plain_moduli, {ring.special_prime}}) {
    for (const Count prime : primes) known.emplace(prime, ring.degree);
  }
  return static_cast<double>(known.size() - before) * Prices(cost, ring).table;
}

void forecast_set_up(const Plan& plan, costs::Forecast& forecast) {
  const Request& request = plan.request;
  const costs::Costs& cost = forecast.cost;
  std::map<std::string, KnownPrimes> known;
  const auto send_keys = [&](const std::string& party, const std::string& peer,
                             const bfv::RingParameters& ring, const EvaluationKeys& keys) {
    const Prices prices(cost, ring);
    const Count bytes = keys_size(ring, keys);
    const Count parts = divide_up(bytes, bfv::public_key_size(ring));
    const double tables = add_tables(cost, ring, known[party]) + prices.table;  // with the decryptor's
    constexpr Count kWorkingParts = 8;  // the secret key's forms, and what making a part takes
    const double pages = cost("memory", bytes + kWorkingParts * bfv::unpacked_size(ring));
    forecast.send(party, peer, bytes, {tables + static_cast<double>(parts) * prices.key + pages});
    const auto further = static_cast<double>(keys.relinearisation ? bfv::Multiplier::further_limbs(ring) : 0);
    return static_cast<double>(parts) * prices.load_key + further * prices.table +
           cost("memory", bytes + parts * bfv::unpacked_size(ring));
  };
  const double small_keys =
      plan.flow.packed ? 0 : send_keys(kSmall, kLarge, plan.receiver.ring, plan.layout.of_receiver);
  forecast.pass(kLarge, kSmall, sizeof(HashKeys));
  const double large_keys = send_keys(kLarge, kSmall, plan.sender.ring, plan.layout.of_sender);
  forecast.receive(kSmall, kLarge, {add_tables(cost, plan.sender.ring, known[kSmall])});

  const Count held = request.large_size;
  if (plan.table.hashed) forecast.compute_once(request.compressing(held, plan.table.compared_bits));
  forecast.once([&] { forecast_table(plan, forecast, held); });
  forecast.compute(kSmall, {large_keys});
  if (!plan.flow.packed)
    forecast.receive(kLarge, kSmall, {small_keys + add_tables(cost, plan.receiver.ring, known[kLarge])});
}

void forecast_packed_query(const Plan& plan, costs::Forecast& forecast, Count size) {
  const Prices table(forecast.cost, plan.sender.ring);
  const Count batch = plan.flow.batch;
  const Count requests = divide_up(size, batch);
  const auto count = static_cast<double>(requests);
  const Count last = size - (requests - 1) * batch;
  const unsigned functions = plan.table.shape.functions;
  const auto merges = static_cast<double>((requests - 1) * bfv::RingPacker::merges(batch * functions) +
                                          bfv::RingPacker::merges(last * functions));
  const Count bytes = (requests - 1) * plan.layout.request_size(batch) + plan.layout.request_size(last);
  // Packing holds a ciphertext for each level of its tree.
  const Count held = ceil_log2(std::min(size, batch) * functions) * bfv::unpacked_size(plan.sender.ring);
  forecast.compute(kSmall, {costs::pages_of_query(forecast.cost, held, 0, plan.request.small_sizes.size())});
  forecast.pass(kSmall, kLarge, {bytes, requests},
                {merges * table.merge + count * (table.ntt + table.term + table.expand + table.release),
                 static_cast<double>(size * functions)},
                {count * table.decrypt});
  equality::forecast_lookups(forecast, plan.group_prices, packed_lookups(plan, size));
}

void forecast_slot_query(const Plan& plan, costs::Forecast& forecast, Count size) {
  const Exchange each = slot_exchange(plan, forecast.cost);
  const auto count = static_cast<double>(size);
  forecast.send(kSmall, kLarge, {size * plan.layout.request_size(1), size}, {count * each.asking, count});
  forecast.answer(kLarge, kSmall, {size * plan.layout.reply_size, size}, {count * each.answering, count});
  forecast.receive(kSmall, kLarge, {count * each.reading});
}

}  // namespace

void forecast(const Plan& plan, costs::Forecast& forecast) {
  forecast_set_up(plan, forecast);
  forecast.for_queries(plan.request.small_sizes, plan.updates.precede(), [&](Count size, bool updated) {
    if (updated) {
      forecast.compute_once(plan.request.compressing(plan.updates.changes(), plan.table.compared_bits));
      forecast.once([&] { forecast_table(plan, forecast, plan.updates.most_items); });
    }
    if (size > 0) (plan.flow.packed ? forecast_packed_query : forecast_slot_query)(plan, forecast, size);
  });
}

}  // namespace psilab::protocols::cm25
