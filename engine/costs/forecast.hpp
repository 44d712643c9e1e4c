#pragma once

#include <cstdint>
#include <deque>
#include <span>

#include "core/numbers.hpp"
#include "costs/costs.hpp"
#include "net/meter.hpp"

namespace psilab::costs {

inline const std::string kLarge = "large";
inline const std::string kSmall = "small";

// Computing, as CPU time and the number of equal tasks that a party's threads can share it in.
struct Work {
  double seconds = 0;
  double tasks = 1;
  double serial_seconds = 0;  // the part of `seconds` that threads do not share
};

inline Work threaded(double seconds, double serial_seconds = 0) {
  return {seconds, 1 << 20, serial_seconds};
}

// Bytes, without framing, that cross in so many messages.
struct Traffic {
  Traffic(std::uint64_t bytes, std::uint64_t messages = 1) : bytes(bytes), messages(messages) {}

  // For `count` things in messages of `most`. The last message has the rest.
  static Traffic batched(std::uint64_t bytes, std::uint64_t count, std::uint64_t most) {
    Traffic traffic(bytes, divide_up(count, most));
    if (count % most != 0) traffic.last = static_cast<double>(count % most) / static_cast<double>(most);
    return traffic;
  }

  std::uint64_t bytes;
  std::uint64_t messages;
  double last = 1;  // the last message's size, as a share of another's
};

// The trace that a run is expected to leave. A protocol tells it stage by stage, in any order in which each
// message is sent before it is received. What is told first is the set-up.
class Forecast {
 public:
  struct Stage {
    std::uint64_t times = 1;  // queries of one size are told once
    std::map<std::string, std::vector<net::Event>> events;
    // See once().
    double shared_seconds = 0;
    double shared_cpu_seconds = 0;
  };

  // The client has its own threads, and all other parties have the large party's.
  Forecast(Costs costs, std::uint64_t large_threads, std::uint64_t small_threads)
      : cost(std::move(costs)), large_threads_(large_threads), small_threads_(small_threads) {}

  // Calls tell(size) for each distinct size, in a stage of its own.
  template <class Tell>
  void for_queries(std::span<const std::uint64_t> sizes, Tell tell) {
    for_queries(sizes, [](std::size_t /*query*/) { return 0; }, [&](std::uint64_t size, int) { tell(size); });
  }

  // The same where queries also differ by update_before(query), which counts them from 0. Calls tell(size,
  // update).
  template <class UpdateBefore, class Tell>
  void for_queries(std::span<const std::uint64_t> sizes, UpdateBefore update_before, Tell tell) {
    std::map<std::pair<decltype(update_before(0)), std::uint64_t>, std::uint64_t> counts;
    for (std::size_t query = 0; query < sizes.size(); ++query) ++counts[{update_before(query), sizes[query]}];
    for (const auto& [kind, count] : counts) {
      stages_.push_back({count});
      tell(kind.second, kind.first);
    }
  }

  // The large party's computing that tell() adds is done once, however many clients it has.
  template <class Tell>
  void once(Tell tell) {
    const bool outer = std::exchange(sharing_, true);
    tell();
    sharing_ = outer;
  }
  void compute_once(Work work) {
    once([&] { compute(kLarge, work); });
  }

  void compute(const std::string& party, Work work);

  // Work that goes with several messages is spread between them, and so overlaps their transfer.
  void send(const std::string& party, const std::string& peer, Traffic traffic, Work making = {});
  // Each of these two takes what one call of send() or answer() sent.
  void receive(const std::string& party, const std::string& peer, Work reading = {});
  void answer(const std::string& party, const std::string& peer, Traffic traffic, Work making = {});

  void pass(const std::string& party, const std::string& peer, Traffic traffic, Work making = {},
            Work reading = {}) {
    send(party, peer, traffic, making);
    receive(peer, party, reading);
  }

  [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }

  // Over the whole run. Seconds are added up as if nothing overlapped.
  struct Totals {
    double bytes = 0;
    double seconds = 0;
    double small_cpu_seconds = 0;
    // Parts of `seconds`.
    double small_seconds = 0;
    double shared_seconds = 0;
  };
  [[nodiscard]] Totals totals() const;

  const Costs cost;

 private:
  // A share of some Traffic, with its framing.
  struct Piece {
    std::uint64_t bytes;
    double messages;
    double share;
  };
  using Pieces = std::vector<Piece>;

  static Pieces cut(Traffic traffic, std::size_t count);
  Pieces take(const std::string& party, const std::string& peer);
  void add_compute(const std::string& party, Work work, double share);
  void add_transfer(const std::string& party, net::EventKind kind, const std::string& peer, Piece piece);

  std::uint64_t large_threads_;
  std::uint64_t small_threads_;
  bool sharing_ = false;
  std::vector<Stage> stages_{1};
  std::map<std::pair<std::string, std::string>, std::deque<Pieces>> in_flight_;
};

}  // namespace psilab::costs
