#include <future>
#include <optional>

#include "calibration/stopwatch.hpp"
#include "crypto/groups/oprf.hpp"
#include "crypto/ot/batched_oprf.hpp"
#include "crypto/ot/multipoint_oprf.hpp"
#include "crypto/ot/permute_share.hpp"
#include "crypto/ot/waksman.hpp"
#include "crypto/vole/direct.hpp"
#include "hashing/packed_array.hpp"

namespace psilab::calibration {
namespace {

using ot::Block;

// Two parties over memory.
class Pair {
  std::array<net::Meter, 2> meters_;

 public:
  Pair() : Pair(net::memory_pair()) {}

  // Runs both at once, and gives each one's CPU time.
  template <class First, class Second>
  std::pair<double, double> run(First first, Second second) {
    const auto timed = [](auto action) {
      const double start = Stopwatch::now();
      action();
      return Stopwatch::now() - start;
    };
    auto other = std::async(std::launch::async, timed, second);
    const double own = timed(first);
    return {own, other.get()};
  }

  net::StreamChannel one;
  net::StreamChannel two;

 private:
  explicit Pair(decltype(net::memory_pair()) streams)
      : one("two", std::move(streams.first), meters_[0]), two("one", std::move(streams.second), meters_[1]) {}
};

// Bytes that move within a process.
void time_copies(Stopwatch& watch) {
  Pair pair;
  const Bytes message(1 << 20);
  watch.time("copy", message.size(), [&] {
    pair.one.send(message);
    keep(pair.two.receive(message.size()));
  });
}

void time_masks(Stopwatch& watch, const char* operation,
                const std::function<std::unique_ptr<ot::Code>()>& code) {
  constexpr std::size_t kFunctions = 1024;
  const groups::Group& group = groups::find_group(groups::group_names().front());
  Pair pair;
  std::optional<ot::BatchedOprfSender> sender;
  pair.run([&] { sender.emplace(pair.one, group, code()).extend(kFunctions); },
           [&] {
             ot::BatchedOprfReceiver(pair.two, group, code()).ask(kFunctions, [](std::size_t) {
               return Block{1};
             });
           });
  std::vector<Block> values = random_words<Block>(768);
  std::vector<std::uint32_t> functions;
  functions.reserve(values.size());
  for (Block& value : values)
    functions.push_back(static_cast<std::uint32_t>((value &= low_bits(64)) % kFunctions));
  std::vector<Block> masks(values.size());
  constexpr std::size_t kTasks = 16;  // the first finds the caches cold, which a run's many tasks do not
  const auto tasks = [&] {
    for (std::size_t task = 0; task < kTasks; ++task) {
      sender->evaluate(functions, values, masks);
      for (Block& mask : masks) mask &= low_bits(72);
      keep(hashing::PackedArray(masks, 72));
    }
  };
  watch.time(operation, values.size(), tasks, kTasks);
}

void time_extensions(Stopwatch& watch) {
  const groups::Group& group = groups::find_group(groups::group_names().front());
  Pair pair;
  std::optional<ot::IknpSender> sender;
  std::optional<ot::IknpReceiver> receiver;
  pair.run([&] { sender.emplace(pair.one, group); }, [&] { receiver.emplace(pair.two, group); });

  const ot::Runs runs{.wires = 1 << 13, .width = 8};
  const std::size_t switches = ot::count_switches(runs.wires);
  const std::vector<std::uint32_t> sources = ot::random_permutation(runs.wires);
  watch.time("route", switches, [&] {
    ot::Choices settings;
    ot::route(sources, settings);
  });
  const ot::Choices choices(ot::MatrixReceiver::kRowsInMessage);
  const std::size_t messages = divide_up(switches, choices.size());
  const auto [sending, receiving] = pair.run(
      [&] {
        for (std::size_t i = 0; i < messages; ++i) sender->send(choices.size());
      },
      [&] {
        for (std::size_t i = 0; i < messages; ++i) receiver->receive(choices);
      });
  watch.enter("transfers", messages * choices.size(), (sending + receiving) / 2);
  std::array<Bytes, 2> shares{Bytes(runs.wires * runs.width), Bytes(runs.wires * runs.width)};
  const double holding = pair.run([&] { ot::share_permuted(pair.one, *sender, runs, shares[0]); },
                                  [&] { ot::permute_shared(pair.two, *receiver, runs, sources, shares[1]); })
                             .first;
  watch.enter("share_permuted", switches * runs.width, std::max(holding - sending, holding / 8));

  // For one column.
  for (const std::size_t size : {1 << 12, 1 << 16}) {
    const std::vector<Block> inputs = random_words<Block>(size);
    const ot::MultipointShape shape{.height = size * 3 / 2, .width = 320};
    std::array pools{ThreadPool(1), ThreadPool(1)};
    const auto [asking, answering] =
        pair.run([&] { ot::ask_multipoint(pair.one, *sender, shape, inputs, pools[0]); },
                 [&] { ot::answer_multipoint(pair.two, *receiver, shape, inputs, pools[1]); });
    const double hashing = costs::Costs(watch.curves())("hash", size);
    const auto width = static_cast<double>(shape.width);
    watch.enter("multipoint ask", size, std::max(asking - hashing, asking / 4) / width);
    watch.enter("multipoint answer", size, std::max(answering - hashing, answering / 4) / width);
  }
}

void time_direct_vole(Stopwatch& watch) {
  const groups::Group& group = groups::find_group(groups::group_names().front());
  Pair pair;
  std::optional<vole::DirectSender<std::uint64_t>> sender;
  std::optional<vole::DirectReceiver<std::uint64_t>> receiver;
  pair.run([&] { sender.emplace(pair.one, group, 64); }, [&] { receiver.emplace(pair.two, group, 64); });
  for (const std::size_t size : {64, 1024}) {
    const auto [sending, receiving] =
        pair.run([&] { sender->extend(size); }, [&] { receiver->extend(size); });
    watch.enter("vole direct", size * sizeof(std::uint64_t), (sending + receiving) / 2);
  }
}

}  // namespace

void time_transfers(Stopwatch& watch) {
  time_copies(watch);
  const std::vector<Seed> keys(512);
  watch.time("RowSource::RowSource", keys.size(), [&] { keep(ot::RowSource(keys)); });
  time_masks(watch, "pseudorandom masks", [] { return std::make_unique<ot::PseudorandomCode>(448, Seed{}); });
  time_masks(watch, "linear masks", [] { return std::make_unique<ot::LinearCode>(64); });
  time_extensions(watch);
  time_direct_vole(watch);
}

}  // namespace psilab::calibration
