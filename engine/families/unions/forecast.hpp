#pragma once

#include "crypto/ot/forecast.hpp"
#include "families/unions/handover.hpp"

namespace psilab::unions {

// A handover after its transfers. The result grows to the large set's size, or beyond.
inline void forecast_records(costs::Forecast& forecast, std::uint64_t offers, std::size_t item_bytes,
                             std::uint64_t large_size, const std::string& receiver = kLarge) {
  const std::uint64_t bytes = offers * record_bytes(item_bytes);
  const costs::Work pads{forecast.cost("share_permuted", bytes)};
  forecast.pass(receiver == kLarge ? kSmall : kLarge, receiver, {bytes, divide_up(bytes, kBytesInMessage)},
                pads, pads);
  forecast.compute(receiver, {forecast.cost("memory", large_size * item_bytes)});
}

// The transfers of both directions, and the handover that ends a query.
struct Exchanges {
  explicit Exchanges(costs::Forecast& forecast)
      : forecast(forecast), large_sends(forecast, kLarge, kSmall), small_sends(forecast, kSmall, kLarge) {}

  void set_up(const groups::Prices& group) const {
    large_sends.set_up(group);
    small_sends.set_up(group);
  }

  void hand_over(std::uint64_t offers, std::size_t item_bytes, std::uint64_t large_size) const {
    small_sends.extend(offers);
    forecast_records(forecast, offers, item_bytes, large_size);
  }

  costs::Forecast& forecast;
  ot::Transfers large_sends;
  ot::Transfers small_sends;
};

}  // namespace psilab::unions
