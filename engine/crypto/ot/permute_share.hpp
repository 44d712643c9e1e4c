#pragma once

#include "core/message.hpp"
#include "crypto/ot/iknp.hpp"

// Permute + Share (Mohassel and Sadeghian, 2013) on a Waksman network.
//
// The parties hold XOR shares of a list, and one of them a permutation. They end with shares of the permuted
// list, and neither learns anything of what the other holds. A party that holds the whole list has the
// other's share be zeros. A switch takes one transfer and one element: with setting c, the parties share c
// times the difference of the holder's two shares, and add that to both wires.
namespace psilab::ot {

// A list of `copies` runs of `wires` elements. Each run has a permutation of its own.
struct Runs {
  std::size_t wires = 0;
  std::size_t width = 0;  // of an element, in bytes
  std::size_t copies = 1;
};

// The side without the permutation.
void share_permuted(net::Channel& channel, IknpSender& transfers, Runs runs, std::span<std::byte> shares);

// In each run, element i comes from the element of that run that `sources` names at the same place.
void permute_shared(net::Channel& channel, IknpReceiver& transfers, Runs runs,
                    std::span<const std::uint32_t> sources, std::span<std::byte> shares);

// The most that permute_shared holds of the transfers that it has asked for ahead.
std::size_t permuter_key_bytes(Runs runs);

}  // namespace psilab::ot
