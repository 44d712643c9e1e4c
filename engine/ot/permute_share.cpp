#include "ot/permute_share.hpp"

#include <algorithm>
#include <deque>

#include "ot/pads.hpp"
#include "ot/waksman.hpp"

namespace psilab::ot {
namespace {

constexpr std::size_t kSwitchesInMessage = MatrixReceiver::kRowsInMessage;
// The permuter asks for this many messages ahead, 64 MiB of keys, so that no link waits for a round trip.
constexpr std::size_t kMessagesAhead = 256;

std::size_t switches_of(Runs runs) {
  return runs.copies * count_switches(runs.wires);
}

// Calls visit(index, upper, lower) with each switch's two elements.
template <class Visit>
void for_each_pair(Runs runs, std::span<std::byte> shares, Visit visit) {
  std::size_t index = 0;
  auto at_wires = [&](std::size_t upper, std::size_t lower) {
    visit(index++, &shares[upper * runs.width], &shares[lower * runs.width]);
  };
  for (std::size_t copy = 0; copy < runs.copies; ++copy)
    for_each_switch(copy * runs.wires, runs.wires, at_wires);
}

}  // namespace

void share_permuted(transport::Channel& channel, IknpSender& transfers, Runs runs,
                    std::span<std::byte> shares) {
  const std::size_t switches = switches_of(runs);
  const std::size_t width = runs.width;
  Bytes own;
  Bytes message;
  for_each_pair(runs, shares, [&](std::size_t index, std::byte* upper, std::byte* lower) {
    const std::size_t at = index % kSwitchesInMessage * width;
    if (at == 0) {
      const std::vector<KeyPair> keys = transfers.send(std::min(kSwitchesInMessage, switches - index));
      own = pads_of(one_of_each(keys, 0), width);
      message = pads_of(one_of_each(keys, 1), width);
    }
    const std::byte* pad = &own[at];
    std::byte* correction = &message[at];
    for (std::size_t i = 0; i < width; ++i) {
      correction[i] ^= pad[i] ^ upper[i] ^ lower[i];
      upper[i] ^= pad[i];
      lower[i] ^= pad[i];
    }
    if (at + width == message.size()) channel.send(message);
  });
}

void permute_shared(transport::Channel& channel, IknpReceiver& transfers, Runs runs,
                    std::span<const std::uint32_t> sources, std::span<std::byte> shares) {
  const std::size_t width = runs.width;
  Choices settings;
  settings.reserve(switches_of(runs));
  for (std::size_t copy = 0; copy < runs.copies; ++copy)
    route(sources.subspan(copy * runs.wires, runs.wires), settings);

  std::deque<std::vector<Seed>> keys;
  auto next = settings.cbegin();
  Bytes pads;
  Bytes message;
  for_each_pair(runs, shares, [&](std::size_t index, std::byte* upper, std::byte* lower) {
    const std::size_t at = index % kSwitchesInMessage * width;
    if (at == 0) {
      while (keys.size() < kMessagesAhead && next != settings.cend()) {
        const auto end = next + std::min<std::ptrdiff_t>(kSwitchesInMessage, settings.cend() - next);
        keys.push_back(transfers.receive(Choices(next, end)));
        next = end;
      }
      pads = pads_of(keys.front(), width);
      keys.pop_front();
      message = channel.receive(pads.size());
    }
    const std::byte swap{static_cast<std::uint8_t>(-static_cast<int>(settings[index]))};
    const std::byte* pad = &pads[at];
    const std::byte* correction = &message[at];
    for (std::size_t i = 0; i < width; ++i) {
      const std::byte change = pad[i] ^ (swap & (correction[i] ^ upper[i] ^ lower[i]));
      upper[i] ^= change;
      lower[i] ^= change;
    }
  });
}

}  // namespace psilab::ot
