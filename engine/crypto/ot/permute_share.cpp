#include "crypto/ot/permute_share.hpp"

#include <algorithm>
#include <cstring>
#include <deque>

#include "crypto/ot/pads.hpp"
#include "crypto/ot/waksman.hpp"

namespace psilab::ot {
namespace {

constexpr std::size_t kSwitchesInMessage = MatrixReceiver::kRowsInMessage;
// The permuter asks for this many messages ahead, 64 MiB of keys, so that no link waits for a round trip.
constexpr std::size_t kMessagesAhead = 256;

std::size_t switches_of(Runs runs) {
  return runs.copies * count_switches(runs.wires);
}

using Word = std::uint64_t;

// While they are switched, elements fill whole words. The bytes that this adds are never sent.
std::size_t filled_width(Runs runs) {
  return round_up(runs.width, sizeof(Word));
}

Word word_at(const std::byte* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

void add_word(std::byte* bytes, Word word) {
  word ^= word_at(bytes);
  std::memcpy(bytes, &word, sizeof word);
}

// Calls visit(index, upper, lower) with each switch's two elements, at their filled width.
template <class Visit>
void for_each_pair(Runs runs, std::span<std::byte> shares, Visit visit) {
  const std::size_t width = filled_width(runs);
  Bytes filled = resized(shares, runs.width, width);
  auto at_wires = [&visit, width, start = filled.data(), index = std::size_t{0}](std::size_t upper,
                                                                                 std::size_t lower) mutable {
    visit(index++, start + upper * width, start + lower * width);
  };
  for (std::size_t copy = 0; copy < runs.copies; ++copy)
    for_each_switch(copy * runs.wires, runs.wires, at_wires);
  std::ranges::copy(resized(filled, width, runs.width), shares.begin());
}

}  // namespace

void share_permuted(net::Channel& channel, IknpSender& transfers, Runs runs, std::span<std::byte> shares) {
  const std::size_t switches = switches_of(runs);
  const std::size_t width = filled_width(runs);
  Bytes own;
  Bytes message;
  for_each_pair(runs, shares, [&, width](std::size_t index, std::byte* upper, std::byte* lower) {
    const std::size_t at = index % kSwitchesInMessage * width;
    if (at == 0) {
      const std::vector<KeyPair> keys = transfers.send(std::min(kSwitchesInMessage, switches - index));
      own = pads_of(one_of_each(keys, 0), width);
      message = pads_of(one_of_each(keys, 1), width);
    }
    for (std::size_t i = 0; i < width; i += sizeof(Word)) {
      const Word pad = word_at(&own[at + i]);
      add_word(&message[at + i], pad ^ word_at(upper + i) ^ word_at(lower + i));
      add_word(upper + i, pad);
      add_word(lower + i, pad);
    }
    if (at + width == message.size()) channel.send(resized(message, width, runs.width));
  });
}

std::size_t permuter_key_bytes(Runs runs) {
  return std::min(switches_of(runs), kMessagesAhead * kSwitchesInMessage) * sizeof(Seed);
}

void permute_shared(net::Channel& channel, IknpReceiver& transfers, Runs runs,
                    std::span<const std::uint32_t> sources, std::span<std::byte> shares) {
  const std::size_t width = filled_width(runs);
  Choices settings;
  settings.reserve(switches_of(runs));
  for (std::size_t copy = 0; copy < runs.copies; ++copy)
    route(sources.subspan(copy * runs.wires, runs.wires), settings);

  std::deque<std::vector<Seed>> keys;
  auto next = settings.cbegin();
  Bytes pads;
  Bytes message;
  for_each_pair(runs, shares, [&, width](std::size_t index, std::byte* upper, std::byte* lower) {
    const std::size_t at = index % kSwitchesInMessage * width;
    if (at == 0) {
      while (keys.size() < kMessagesAhead && next != settings.cend()) {
        const auto end = next + std::min<std::ptrdiff_t>(kSwitchesInMessage, settings.cend() - next);
        keys.push_back(transfers.receive(Choices(next, end)));
        next = end;
      }
      pads = pads_of(keys.front(), width);
      message = resized(channel.receive(keys.front().size() * runs.width), runs.width, width);
      keys.pop_front();
    }
    const Word swap = -static_cast<Word>(settings[index]);
    for (std::size_t i = 0; i < width; i += sizeof(Word)) {
      const Word difference = word_at(&message[at + i]) ^ word_at(upper + i) ^ word_at(lower + i);
      const Word change = word_at(&pads[at + i]) ^ (swap & difference);
      add_word(upper + i, change);
      add_word(lower + i, change);
    }
  });
}

}  // namespace psilab::ot
