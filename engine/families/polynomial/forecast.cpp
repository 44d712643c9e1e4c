#include "families/polynomial/forecast.hpp"

#include "costs/cuckoo.hpp"
#include "crypto/bfv/release.hpp"
#include "crypto/bfv/secret_key.hpp"
#include "families/polynomial/estimate.hpp"
#include "families/polynomial/evaluator.hpp"

namespace psilab::polynomial {
namespace {

// Making a key or evaluating a polynomial holds about so much beside its inputs.
Count working_bytes(const Plan& plan) {
  return 4 * bfv::unpacked_size(plan.fitted.ring);
}

Count hashed_set_bytes(const Request& request, const Layout& layout) {
  return request.large_size * (4 * layout.shape.functions + 8 * layout.item_slots);
}

Seconds seconds_of(const Request& request, const Plan& plan) {
  const Schedule& schedule = plan.schedule;
  Circuit circuit{.layout = plan.layout,
                  .low_degree = schedule.low_degree(),
                  .sent = schedule.sent().size(),
                  .limbs = plan.fitted.ring.primes.size()};
  for (const auto& level : schedule.levels()) circuit.products += level.size();
  for (Count exponent = 1; exponent <= schedule.degree(); ++exponent)
    circuit.factors += schedule.is_factor(exponent) ? 1 : 0;
  return Estimator(request, plan.style).seconds(circuit, bfv::Prices(request.costs, plan.fitted.ring));
}

}  // namespace

void forecast_set_up(const Request& request, const Plan& plan, costs::Forecast& forecast, costs::Work first) {
  const Seconds seconds = seconds_of(request, plan);
  const Layout& layout = plan.layout;
  // What hardly differs between plans is left out of their search: fresh pages, stored values, and that fewer
  // functions locate sooner. The bins take over the pages of the compressed items.
  const double key_pages = forecast.cost("memory", keys_size(plan));
  const double hashed_set =
      forecast.cost("memory", hashed_set_bytes(request, layout)) -
      forecast.cost("memory", request.large_size * sizeof(Item)) +
      (layout.exact ? forecast.cost("PermutationHash::stored", request.large_size) : 0) +
      costs::locating(forecast.cost, layout.shape.functions, request.large_size) -
      forecast.cost("PermutationHash::locate", request.large_size);
  forecast.send(kSmall, kLarge, keys_size(plan),
                {seconds.keys + 3 * key_pages + forecast.cost("memory", working_bytes(plan))});
  forecast.pass(kLarge, kSmall, sizeof(HashKeys));
  forecast.compute_once(request.compressing(request.large_size, plan.compared_bits));
  forecast.compute_once(first);
  forecast.compute_once(costs::threaded(seconds.hashing + hashed_set,
                                        forecast.cost("memory", hashed_set_bytes(request, layout))));
  forecast.compute_once(
      {seconds.polynomials, static_cast<double>(layout.batches() * layout.partitions), seconds.serial});
  forecast.receive(kLarge, kSmall, {seconds.loading + 4 * key_pages});
}

void forecast_update(const Request& request, const Plan& plan, costs::Forecast& forecast, costs::Work first) {
  forecast.compute_once(request.compressing(plan.style.changes));
  forecast.compute_once(first);
  forecast.compute_once({seconds_of(request, plan).update,
                         static_cast<double>(plan.layout.batches() * plan.layout.partitions)});
}

void forecast_query(const Request& request, const Plan& plan, costs::Forecast& forecast, Count size) {
  const Seconds seconds = seconds_of(request, plan);
  const Layout& layout = plan.layout;
  forecast.compute(kSmall, request.compressing(size, plan.compared_bits));
  forecast.compute(kSmall, {costs::locating(forecast.cost, layout.shape.functions, size) +
                            costs::filling_cuckoo_table(forecast.cost, layout.shape.functions, size)});

  // The first query gets the pages for one group's powers, and the others use them again.
  const auto pages = [&](double bytes) {
    return forecast.cost("memory", bytes) / static_cast<double>(request.small_sizes.size());
  };
  const auto query_bytes = static_cast<double>(layout.planes() * batch_size(plan));
  const auto answer_bytes = static_cast<double>(std::min(layout.partitions, kPartitionsPerMessage) *
                                                layout.rows * plan.reply_size());
  forecast.compute(kSmall, {pages(2 * query_bytes + answer_bytes)});
  // The large party first takes those of its hashed set and bins, unless it keeps these for updates.
  const auto freed = static_cast<double>(
      plan.style.updates > 0 ? 0
                             : hashed_set_bytes(request, layout) + 4 * layout.shape.bins * layout.bin_size);
  const auto fresh = [&](double bytes) { return pages(std::max(bytes - freed, 0.0)); };
  forecast.compute(kLarge, {fresh(query_bytes)});
  // These come only after the first message, and so do not overlap its making.
  const double later_pages =
      fresh(query_bytes + seconds.power_bytes + answer_bytes + static_cast<double>(working_bytes(plan)) / 2) -
      fresh(query_bytes);

  // Many groups overlap as well as a few do.
  const Count turns = std::min<Count>(layout.groups(), 16);
  const auto share = [&](Count whole, Count turn) { return whole / turns + (turn < whole % turns ? 1 : 0); };
  const auto work = [&](double whole, Count tasks) {
    return costs::Work{whole / static_cast<double>(turns), static_cast<double>(tasks)};
  };
  const Count sent = plan.schedule.sent().size();
  const Count messages = layout.groups() * divide_up(layout.partitions, kPartitionsPerMessage);
  const Count reply_bytes = layout.replies() * plan.reply_size();
  for (Count turn = 0; turn < turns; ++turn) {
    forecast.pass(
        kSmall, kLarge, {share(layout.batches() * batch_size(plan), turn), share(layout.batches(), turn)},
        work(seconds.encryption, sent), costs::threaded(seconds.powers / static_cast<double>(turns)));
    if (turn == 0) forecast.compute(kLarge, {later_pages});
    forecast.send(kLarge, kSmall, {share(reply_bytes, turn), share(messages, turn)},
                  work(seconds.evaluation, layout.partitions));
  }
  // Most of decrypting is a product for each digit of c1. The calibration has two of those.
  const auto digits = static_cast<double>(divide_up(plan.fitted.release.c1_bits, bfv::kDigitBits));
  for (Count turn = 0; turn < turns; ++turn)
    forecast.receive(kSmall, kLarge, work(seconds.decryption * (2 * digits + 1) / 5, layout.partitions));
}

}  // namespace psilab::polynomial
