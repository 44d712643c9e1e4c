#include "shaper.hpp"

#include <algorithm>

namespace psilab::relay {
namespace {

constexpr double kSegmentBytes = 1448;
// TCP discards data whose acknowledgement number is more than a receive window behind (RFC 5961). The hosts
// offer 128 MiB or more.
constexpr std::uint32_t kLargestLeadBytes = 96U << 20;

}  // namespace

double Wire::carry(std::uint32_t bytes, double ready) {
  if (seconds_per_byte == 0) return ready;
  free_at = std::max(free_at, ready) + (bytes * seconds_per_byte);
  return free_at;
}

Shaper::Route& Shaper::route_of(const Packet& packet) {
  const auto [entry, is_new] = routes_.try_emplace((std::uint64_t{packet.source} << 32) | packet.destination);
  Route& route = entry->second;
  if (!is_new) return route;

  const auto find = [this](std::uint32_t address) {
    const auto found = links_.find(address);
    return found == links_.end() ? nullptr : &found->second;
  };
  Link* sender = find(packet.source);
  Link* receiver = find(packet.destination);
  route.up = sender != nullptr ? &sender->up : &unlimited_;
  route.down = receiver != nullptr ? &receiver->down : &unlimited_;
  if (sender != nullptr && receiver != nullptr) {
    route.delay = (sender->rtt + receiver->rtt) / 4;
    route.jitter = (sender->jitter + receiver->jitter) / 2;
    route.loss = (sender->loss + receiver->loss) / 2;
  } else if (const Link* probed = sender != nullptr ? sender : receiver) {
    route.delay = probed->rtt / 2;
  }
  return route;
}

bool Shaper::admit(Packet packet, double now) {
  Route& route = route_of(packet);
  if (route.in_flight == 0) route.head = packet;
  packet.in_stream |=
      packet.ports == route.head.ports && packet.acknowledged - route.head.acknowledged > kLargestLeadBytes;
  // Headers are free, so an acknowledgement does not queue behind data that flows the same way.
  if (!packet.in_stream) {
    held_.push({now + route.delay, admitted_++, packet, &route, false});
    return true;
  }
  const double sent = route.up->carry(packet.payload_bytes, now);
  // Losses are evenly spaced, so that repeats of a run, its replay and its model all meet as many.
  route.loss_due += route.loss * packet.payload_bytes / kSegmentBytes;
  if (route.loss_due >= 1) {
    route.loss_due -= 1;
    return false;
  }
  const double wobble = route.jitter * std::uniform_real_distribution(-0.5, 0.5)(random_);
  // Packets keep their order, because TCP would take overtaking for loss.
  route.last_arrival = std::max(route.last_arrival, sent + std::max(0.0, route.delay + wobble));
  ++route.in_flight;
  held_.push({route.last_arrival, admitted_++, packet, &route, true});
  return true;
}

std::optional<Release> Shaper::next_release(double now) {
  while (next_due() <= now) {
    Held next = held_.top();
    held_.pop();
    Route& route = *next.route;
    if (!next.packet.in_stream) return Release{next.packet, next.due, false};
    if (!next.before_downlink) {
      route.head = next.packet;
      return Release{next.packet, next.due, --route.in_flight == 0};
    }
    // The two links work on a packet at the same time, so only the slower one's time counts.
    const std::uint32_t bytes = next.packet.payload_bytes;
    const double overlap = bytes * std::min(route.up->seconds_per_byte, route.down->seconds_per_byte);
    next.due = route.down->carry(bytes, next.due - overlap);
    next.before_downlink = false;
    held_.push(next);
  }
  return std::nullopt;
}

}  // namespace psilab::relay
