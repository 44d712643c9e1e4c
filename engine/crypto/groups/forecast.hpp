#pragma once

#include "costs/forecast.hpp"
#include "crypto/groups/oprf.hpp"

namespace psilab::groups {

// The seconds of an Exponent's operations, in the group of that name.
struct Prices {
  Prices(const costs::Costs& cost, const std::string& group)
      : mask(cost(group + " mask", 1)), raise(cost(group + " raise", 1)), tag(cost("hash", 1)) {}

  double mask;  // hashes an item to a point, and raises it
  double raise;
  double tag;
};

inline costs::Traffic points(std::uint64_t count) {
  return costs::Traffic::batched(count * sizeof(Point), count, kPointsInMessage);
}

inline costs::Work each(std::uint64_t count, double seconds) {
  return {static_cast<double>(count) * seconds, static_cast<double>(divide_up(count, kPointsInTask))};
}

// One OprfQuery, and its answer.
inline void forecast_oprf(costs::Forecast& forecast, const Prices& prices, const std::string& client,
                          const std::string& server, std::uint64_t count) {
  forecast.send(client, server, points(count), each(count, prices.mask));
  forecast.answer(server, client, points(count), each(count, prices.raise));
  forecast.receive(client, server, each(count, prices.raise + prices.tag));
}

}  // namespace psilab::groups
