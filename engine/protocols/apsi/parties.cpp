#include "protocols/apsi/parties.hpp"

#include <sodium.h>

#include <cstring>

namespace psilab::protocols::apsi {
namespace {

using groups::Point;

constexpr std::size_t kPointsPerTask = 256;

// The OPRF's output: a hash of the item and of its point times the key.
Item output(Item item, const Point& point) {
  std::array<unsigned char, sizeof item + sizeof point> input{};
  std::memcpy(input.data(), &item, sizeof item);
  std::memcpy(input.data() + sizeof item, point.data(), sizeof point);
  crypto_generichash(reinterpret_cast<unsigned char*>(&item), sizeof item, input.data(), input.size(),
                     nullptr, 0);
  return item;
}

void send_points(std::span<const Point> points, Session& session) {
  session.channel.send(std::as_bytes(points));
}

std::vector<Point> receive_and_multiply(std::size_t count, const groups::Group& group,
                                        const groups::Scalar& scalar, Session& session) {
  std::vector<Point> points(count);
  std::memcpy(points.data(), session.channel.receive(count * sizeof(Point)).data(), count * sizeof(Point));
  session.pool.for_ranges(count, kPointsPerTask, [&](std::size_t begin, std::size_t end) {
    const std::span<Point> own(&points[begin], end - begin);
    group.multiply(own, scalar, own);
  });
  return points;
}

}  // namespace

std::string group_name(const Request& request) {
  return request.parameters.get<std::string>("options.group").value_or(groups::group_names().front());
}

void Sender::set_up(const ItemSet& set) {
  session_.meter.step("oprf");
  send_hash_keys();
  key_ = group_.random_scalar();
  std::vector<Item> items = compress(set);
  session_.pool.for_ranges(items.size(), kPointsPerTask, [&](std::size_t begin, std::size_t end) {
    std::vector<Point> points(end - begin);
    group_.hash_and_multiply({&items[begin], end - begin}, key_, points);
    for (std::size_t i = begin; i < end; ++i) items[i] = output(items[i], points[i - begin]);
  });

  session_.meter.step("pre-processing");
  const polynomial::HashedSet hashed = hash(std::move(items));
  evaluator_.emplace(plan_, polynomial::Bins(hashed, plan_.layout, /*shuffled=*/false, session_.pool),
                     session_.pool);
  session_.meter.step("keys");
  evaluator_->receive_keys(session_.channel);
}

std::optional<ItemSet> Sender::query(std::size_t query, const ItemSet& /*set*/) {
  session_.meter.step("oprf");
  if (small_sizes_.at(query) == 0) return std::nullopt;
  send_points(receive_and_multiply(small_sizes_[query], group_, key_, session_), session_);

  answer_query(
      [this](std::span<const polynomial::Powers> planes, std::size_t batch, std::uint64_t partition) {
        std::vector<fhe::Ciphertext> rows;
        rows.push_back(evaluator_->evaluate(planes.front(), batch, partition));
        return rows;
      });
  return std::nullopt;
}

std::optional<ItemSet> Receiver::query(std::size_t /*query*/, const ItemSet& set) {
  session_.meter.step("oprf");
  if (set.size() == 0) return set;
  std::vector<Item> items = compress(set);
  // One blind serves the whole query: under DDH the points still look independent.
  const groups::Scalar blind = group_.random_scalar();
  std::vector<Point> points(items.size());
  session_.pool.for_ranges(items.size(), kPointsPerTask, [&](std::size_t begin, std::size_t end) {
    group_.hash_and_multiply({&items[begin], end - begin}, blind, {&points[begin], end - begin});
  });
  send_points(points, session_);
  points = receive_and_multiply(items.size(), group_, group_.invert(blind), session_);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = output(items[i], points[i]);

  session_.meter.step("encryption");
  const polynomial::HashedSet hashed = hash(std::move(items));
  const std::vector<std::uint32_t> bins = querier_->ask(hashed);

  session_.meter.step("decryption");
  return set.subset(hashed.items_of(querier_->read_matches(bins)));
}

}  // namespace psilab::protocols::apsi
