#include "families/consortium/forecaster.hpp"
#include "families/dopsi/plan.hpp"
#include "families/dopsi/replies.hpp"

namespace psilab::dopsi {
namespace {

double real(Count count) {
  return static_cast<double>(count);
}

class RunForecaster : Forecaster {
 public:
  RunForecaster(const Plan& plan, costs::Forecast& forecast)
      : Forecaster(plan, forecast), plan_(plan), ring_(plan.budget.ring) {
    time_circuit();
  }

  void set_up() {
    const Count public_bytes = plan_.public_keys_bytes();
    const Count holders = topology_.servers() + 1;
    const Count holder_bytes = (holders + 1) * threshold::kExchangeKeyBytes + ring_.poly_bytes(kLastTowers);
    const Count key_bytes = threshold::evaluation_keys_bytes(ring_, plan_.budget.server_keys);
    const std::size_t key_towers = key_bytes / ring_.poly_bytes(1);
    const Count leader_bytes = threshold::evaluation_keys_bytes(ring_, plan_.budget.leader_keys);
    forecast_.compute(kDealer, {pages(key_bytes)});
    forecast_.compute(kDealer, costs::threaded(seconds("threshold key", key_towers + 2 * ring_.towers) +
                                               seconds("threshold deal", holders) +
                                               forecast_.cost("threshold exchange key", holders)));
    forecast_.pass(kDealer, kClient, {public_bytes + holder_bytes, 4});
    forecast_.pass(kDealer, kLeader, {public_bytes + leader_bytes, 2},
                   {seconds("threshold key", leader_bytes / ring_.poly_bytes(1))},
                   {loading(plan_.budget.leader_keys)});
    const double server_keys = loading(plan_.budget.server_keys);

    for (std::size_t server = 0; server < topology_.servers(); ++server) {
      const std::string name = server_name(server);
      const Count ciphertexts = plan_.table_ciphertexts(server).total;
      forecast_.pass(kDealer, name, joined(public_bytes + key_bytes + holder_bytes, 5), {},
                     {slowdowns_[server] * server_keys});
      forecast_.pass(name, owner_name(server), public_bytes);
      upload(server, ciphertexts, plan_.fresh_bytes(), real(ciphertexts) * fresh_seconds());
    }
  }

  void query(Count tables) {
    const Count ciphertexts = tables * plan_.comparison->shape.query_ciphertexts;
    const Count bytes = plan_.query_bytes(tables);
    forecast_.pass(kClient, kLeader, bytes, {real(ciphertexts) * fresh_seconds(), real(ciphertexts)});
    for (const std::size_t child : topology_.leaders_children())
      forecast_.send(kLeader, server_name(child), bytes);
    // The first query gets the pages to work in, and the others use them again.
    const double working = pages(plan_.working_bytes(tables, 1)) / real(plan_.query_tables.size());
    for (std::size_t server = 0; server < topology_.servers(); ++server) {
      const std::string name = server_name(server);
      forecast_.receive(name, topology_.parent(server));
      for (const std::size_t child : topology_.children(server))
        forecast_.send(name, server_name(child), bytes);
      const double scale = slowdowns_[server] * real(tables);
      const double batches = real(plan_.table(server).groups.total) / real(batch_);
      if (server == 0) forecast_.compute(name, {slowdowns_[server] * working});
      forecast_.compute(name, {scale * around_, 2});
      forecast_.compute(name, {scale * batches * comparing_, batches});
    }
    aggregate(tables);
    decrypt(tables * plan_.result_parts().total, decryption());
  }

 private:
  [[nodiscard]] double seconds(const char* operation, std::size_t size) const {
    const costs::Costs& cost = forecast_.cost;
    return cost(operation, size) * cost("wide ntt", ring_.degree) /
           cost("wide ntt", threshold::kMeasuredDegree);
  }

  // The calibrated keys have four limbs in memory for each tower that they count.
  [[nodiscard]] double loading(const threshold::KeyList& keys) const {
    const Count bytes = threshold::loaded_keys_bytes(ring_, keys);
    return seconds("threshold load key", bytes / (4 * sizeof(std::uint64_t) * ring_.degree)) + pages(bytes);
  }

  [[nodiscard]] double fresh_seconds() const {
    return seconds("threshold encrypt", ring_.towers) + seconds("threshold pack", ring_.towers);
  }

  // Times a server's circuit on ciphertexts without parts.
  void time_circuit() {
    const Comparison& comparison = *plan_.comparison;
    double clock = 0;
    threshold::KeyList keys;
    const Evaluator evaluator(
        ring_, keys, [&](const char* operation, std::size_t towers) { clock += seconds(operation, towers); });
    const auto load = [&](std::size_t, std::size_t) {
      clock += seconds("threshold pack", ring_.towers) + seconds("threshold add", ring_.towers);
      return Ciphertext{{}, ring_.towers, threshold::fresh_noise(ring_.degree)};
    };
    Ciphertexts query;
    while (query.size() < comparison.shape.query_ciphertexts) query.push_back(load(0, 0));
    ThreadPool pool(1);
    const Comparison::Compare compare = comparison.prepare(evaluator, std::move(query), load, pool);
    around_ = std::exchange(clock, 0);

    batch_ = std::min(plan_.most_groups().total, comparison.shape.batch_groups);
    Ciphertext output = compare(0, batch_);
    comparing_ = std::exchange(clock, 0);
    if (plan_.sums()) output = sum_bins(evaluator, comparison.grid, std::move(output));
    around_ += clock + seconds("threshold encrypt", plan_.budget.reply_towers);
  }

  void aggregate(Count tables) {
    const std::size_t towers = plan_.budget.reply_towers;
    const double multiplying =
        seconds("threshold product", towers) + seconds("threshold relinearise", towers);
    const double packing = seconds("threshold pack", towers);
    // Products shed towers on their way up the leader's tree, where a half of them are at the first level.
    const double joining = packing + (plan_.sums() ? seconds("threshold add", towers) : 0.85 * multiplying);
    const auto parts = [&](std::size_t server) { return tables * plan_.reply_parts(server).total; };
    for (std::size_t server = topology_.servers(); server-- > 0;) {
      const std::string name = server_name(server);
      for (const std::size_t child : topology_.children(server))
        forecast_.receive(name, server_name(child), {slowdowns_[server] * real(parts(child)) * joining});
      forecast_.send(name, topology_.parent(server), parts(server) * ring_.ciphertext_bytes(towers),
                     {slowdowns_[server] * real(parts(server)) * packing});
    }
    for (const std::size_t child : topology_.leaders_children())
      forecast_.receive(kLeader, server_name(child), {real(parts(child)) * joining, real(parts(child))});
    if (plan_.sums()) forecast_.compute(kLeader, {real(tables) * multiplying});
  }

  [[nodiscard]] Decryption decryption() const {
    return {.c1_bytes = ring_.poly_bytes(kLastTowers),
            .partial_bytes = ring_.poly_bytes(1),
            .renew = seconds("threshold encrypt", kLastTowers) + 2 * seconds("threshold pack", kLastTowers),
            .masks = seconds("threshold mask", plan_.circle.partners()),
            .partial = seconds("threshold decrypt", 1),
            .add = (seconds("threshold pack", 1) + seconds("threshold add", 1)) / 2,
            .combine = seconds("threshold decrypt", 1)};
  }

  const Plan& plan_;
  const threshold::Parameters& ring_;
  Count batch_ = 1;
  // A server's seconds for one table of a query: on each batch of its groups, and on all else.
  double comparing_ = 0;
  double around_ = 0;
};

}  // namespace

costs::Forecast forecast_of(const Request& request, const Plan& plan) {
  costs::Forecast forecast = request.empty_forecast();
  RunForecaster forecaster(plan, forecast);
  forecaster.set_up();
  forecast.for_queries(plan.query_tables, [&](Count tables) { forecaster.query(tables); });
  return forecast;
}

}  // namespace psilab::dopsi
