#pragma once

#include "crypto/groups/forecast.hpp"
#include "crypto/ot/multipoint_oprf.hpp"
#include "crypto/ot/permute_share.hpp"

// This layer's exchanges, as parts of a forecast.
namespace psilab::ot {

// The rows of an extension's matrix.
inline costs::Traffic rows(std::uint64_t count, std::size_t width = kBlockBits) {
  return costs::Traffic::batched(count * width / 8, count, MatrixReceiver::kRowsInMessage);
}

// So many Prngs, each with its cipher on fresh pages.
inline costs::Work making_streams(const costs::Costs& cost, std::uint64_t count) {
  constexpr std::uint64_t kStreamBytes = 1280;
  return {cost("memory", count * kStreamBytes) + cost("RowSource::RowSource", count)};
}

// Between the parties that hold an IknpSender and its IknpReceiver.
class Transfers {
 public:
  Transfers(costs::Forecast& forecast, std::string sender, std::string receiver)
      : forecast_(forecast), sender_(std::move(sender)), receiver_(std::move(receiver)) {}

  void set_up(const groups::Prices& group) const;
  void extend(std::uint64_t count) const;
  // The receiver has the permutation.
  void permute(Runs runs) const;
  // The sender asks.
  void multipoint(MultipointShape shape, std::uint64_t asked, std::uint64_t answered) const;

 private:
  costs::Forecast& forecast_;
  std::string sender_;
  std::string receiver_;
};

}  // namespace psilab::ot
