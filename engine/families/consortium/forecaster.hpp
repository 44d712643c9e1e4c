#pragma once

#include "families/consortium/layout.hpp"

namespace psilab::consortium {

// Messages forecast as fewer, which keeps the forecast of thousands of servers short. Their headers still
// count.
inline costs::Traffic joined(Count bytes, Count messages, Count shown = 1) {
  return {bytes + (messages - shown) * net::Channel::kHeaderSize, shown};
}

// What the forecasts have in common.
class Forecaster {
 protected:
  // Of one ciphertext that is decrypted. Times are in seconds.
  struct Decryption {
    Count c1_bytes = 0;
    Count partial_bytes = 0;
    double renew = 0;    // for the leader
    double masks = 0;    // for all of a member's partners
    double partial = 0;  // the rest of a partial decryption
    double add = 0;      // of another's
    double combine = 0;
  };

  Forecaster(const Layout& layout, costs::Forecast& forecast);

  [[nodiscard]] double pages(Count bytes) const { return forecast_.cost("memory", bytes); }

  // An owner's table, with the seconds that it takes to encrypt.
  void upload(std::size_t server, Count ciphertexts, Count ciphertext_bytes, double encrypting);
  // All attempts at so many ciphertexts, as Member makes them.
  void decrypt(Count parts, const Decryption& each);

  Topology topology_;
  costs::Forecast& forecast_;
  std::vector<double> slowdowns_;  // one a server

 private:
  void attempt_to_decrypt(Count parts, const Decryption& each, Count attempt);

  const Layout& layout_;
};

}  // namespace psilab::consortium
