#include "crypto/vole/forecast.hpp"

#include "crypto/vole/silent.hpp"

namespace psilab::vole {
namespace {

costs::Work trees_of(const costs::Costs& cost, const Layout& layout) {
  return costs::threaded(Layout::kNoiseWeight * cost("vole tree", layout.block));
}

}  // namespace

void Exchanges::set_up(const groups::Prices& group) const {
  const ot::Transfers transfers(forecast_, sender_, receiver_);
  transfers.set_up(group);  // the direct VOLE's base transfers are as many, and go the same way
  const costs::Work streams = ot::making_streams(forecast_.cost, kDeltaDigits << kDeltaDigitBits);
  forecast_.pass(receiver_, sender_, 2 * ot::kBlockBits * sizeof(Block), streams, streams);
  transfers.set_up(group);
}

void Exchanges::extend_directly(std::uint64_t count) const {
  const costs::Work work{forecast_.cost("vole direct", count * word_bytes(bits_))};
  forecast_.pass(receiver_, sender_, packed_size(kDeltaDigits * count, bits_), work, work);
}

// The convolution takes about a fifth of the time, on one thread.
void Exchanges::compress(const std::string& party, std::uint64_t length, std::size_t element_bytes) const {
  const costs::Costs& cost = forecast_.cost;
  const double seconds =
      cost(element_bytes == sizeof(Block) ? "vole compress" : "vole compress words", length);
  forecast_.compute(party, {seconds / 5});
  forecast_.compute(party, costs::threaded(4 * seconds / 5));
}

void Exchanges::begin(std::uint64_t count) const {
  const Layout layout(count);
  if (!layout.is_silent) {
    extend_directly(count);
    return;
  }
  forecast_.pass(receiver_, sender_, sizeof(Seed));
  extend_directly(Layout::kNoiseWeight);
  ot::Transfers(forecast_, sender_, receiver_).extend(layout.transfers());
  compress(receiver_, layout.noise_length(), word_bytes(bits_));
  forecast_.compute(sender_, trees_of(forecast_.cost, layout));
  compress(sender_, layout.noise_length(), sizeof(Block));
  forecast_.send(sender_, receiver_, Layout::kNoiseWeight * layout.tree_sums() * sizeof(Block));
}

void Exchanges::finish(std::uint64_t count) const {
  const Layout layout(count);
  if (!layout.is_silent) return;
  forecast_.receive(receiver_, sender_, trees_of(forecast_.cost, layout));
  compress(receiver_, layout.noise_length(), sizeof(Block));
}

}  // namespace psilab::vole
