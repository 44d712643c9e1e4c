#include "costs/forecast.hpp"

#include <algorithm>
#include <cmath>

#include "net/channel.hpp"

namespace psilab::costs {
namespace {

using net::EventKind;

// More messages than this overlap their work no better, and are told as so many.
constexpr std::uint64_t kMostPieces = 48;

}  // namespace

void Forecast::compute(const std::string& party, Work work) {
  add_compute(party, work, 1);
}

void Forecast::send(const std::string& party, const std::string& peer, Traffic traffic, Work making) {
  const Pieces& pieces =
      in_flight_[{party, peer}].emplace_back(cut(traffic, std::min(traffic.messages, kMostPieces)));
  for (const Piece piece : pieces) {
    add_compute(party, making, piece.share);
    add_transfer(party, EventKind::kSend, peer, piece);
  }
}

void Forecast::receive(const std::string& party, const std::string& peer, Work reading) {
  const Pieces pieces = take(party, peer);
  for (const Piece piece : pieces) {
    add_transfer(party, EventKind::kReceive, peer, piece);
    add_compute(party, reading, piece.share);
  }
}

void Forecast::answer(const std::string& party, const std::string& peer, Traffic traffic, Work making) {
  const Pieces asked = take(party, peer);
  const Pieces& answers = in_flight_[{party, peer}].emplace_back(cut(traffic, asked.size()));
  for (std::size_t i = 0; i < asked.size(); ++i) {
    add_transfer(party, EventKind::kReceive, peer, asked[i]);
    add_compute(party, making, asked[i].share);
    add_transfer(party, EventKind::kSend, peer, answers[i]);
  }
}

Forecast::Totals Forecast::totals() const {
  Totals totals;
  for (const Stage& stage : stages_) {
    const auto weight = static_cast<double>(stage.times);
    totals.shared_seconds += weight * stage.shared_seconds;
    for (const auto& [party, events] : stage.events) {
      for (const net::Event& event : events) {
        if (event.kind == EventKind::kSend) totals.bytes += weight * static_cast<double>(event.bytes);
        if (party == kSmall) {
          totals.small_cpu_seconds += weight * event.cpu_seconds;
          totals.small_seconds += weight * event.seconds;
        }
        totals.seconds += weight * event.seconds;
      }
    }
  }
  return totals;
}

Forecast::Pieces Forecast::cut(Traffic traffic, std::size_t count) {
  if (count == 0) return {};
  const std::uint64_t bytes = traffic.bytes + traffic.messages * net::Channel::kHeaderSize;
  const double last = count == traffic.messages ? traffic.last : 1;
  const double share = 1 / (static_cast<double>(count - 1) + last);
  const auto each = static_cast<std::uint64_t>(count == 1 ? 0 : share * static_cast<double>(bytes));
  Pieces pieces(count, {each, static_cast<double>(traffic.messages) / static_cast<double>(count), share});
  pieces.back().bytes = bytes - (count - 1) * each;
  pieces.back().share *= last;
  return pieces;
}

Forecast::Pieces Forecast::take(const std::string& party, const std::string& peer) {
  const auto found = in_flight_.find({peer, party});
  if (found == in_flight_.end())
    throw Error("A forecast has ", party, " receive what ", peer, " never sent.");
  Pieces pieces = std::move(found->second.front());
  found->second.pop_front();
  if (found->second.empty()) in_flight_.erase(found);
  return pieces;
}

void Forecast::add_compute(const std::string& party, Work work, double share) {
  if (work.seconds <= 0) return;
  const auto threads = static_cast<double>(party == kSmall ? small_threads_ : large_threads_);
  const double tasks = std::max(work.tasks, 1.0);
  const double cpu_seconds = work.seconds * share;
  const double serial = std::min(work.serial_seconds * share, cpu_seconds);
  const double seconds = serial + (cpu_seconds - serial) * std::ceil(tasks / threads) / std::ceil(tasks);
  Stage& stage = stages_.back();
  stage.events[party].push_back({.seconds = seconds, .cpu_seconds = cpu_seconds});
  if (sharing_ && party == kLarge) {
    stage.shared_seconds += seconds;
    stage.shared_cpu_seconds += cpu_seconds;
  }
}

void Forecast::add_transfer(const std::string& party, EventKind kind, const std::string& peer, Piece piece) {
  const double seconds = kind == EventKind::kSend
                             ? cost("send", piece.messages) + cost("send bytes", piece.bytes)
                             : cost("receive", piece.messages) + cost("receive bytes", piece.bytes);
  stages_.back().events[party].push_back(
      {.kind = kind, .peer = peer, .bytes = piece.bytes, .seconds = seconds, .cpu_seconds = seconds});
}

}  // namespace psilab::costs
