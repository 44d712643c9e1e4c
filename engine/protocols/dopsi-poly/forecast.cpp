#include "crypto/bfv/prices.hpp"
#include "families/consortium/forecaster.hpp"
#include "protocols/dopsi-poly/prices.hpp"

namespace psilab::protocols::dopsi_poly {
namespace {

using costs::threaded;
using costs::Work;
using shamir::kExchangeKeyBytes;

class RunForecaster : Forecaster {
 public:
  RunForecaster(const Request& request, const Plan& plan, costs::Forecast& forecast)
      : Forecaster(plan, forecast),
        request_(request),
        plan_(plan),
        prices_(forecast.cost, plan),
        tree_(topology_),
        products_(topology_) {
    from_the_top_ = {tree_.leader(), tree_.client()};
    for (std::size_t server = 0; server < topology_.servers(); ++server) from_the_top_.push_back(server);
  }

  void set_up() {
    const Cut key = plan_.key_cut();
    if (plan_.keys == KeySource::kDistributed) {
      generate_keys();
    } else {
      forecast_.compute(kDealer, threaded(prices_.dealing()));
      for (std::size_t holder = 0; holder < plan_.holders(); ++holder)
        forecast_.pass(kDealer, tree_.name(holder),
                       joined((plan_.holders() + 1) * kExchangeKeyBytes + plan_.share_bytes(), 3));
      forecast_.pass(kDealer, kLeader, joined(plan_.public_key_bytes() + key.bytes(), 1 + key.pieces()),
                     {times(3 * plan_.query_limbs() + 1, prices_.key_poly()) + pages(3 * key.bytes())});
    }
    pass_to_all(plan_.public_key_bytes());
    pass_down(key);

    // Products take as many further primes, each with its tables.
    const double tables =
        times(plan_.query_limbs() + 1, bfv::Prices(forecast_.cost, plan_.ring.degree, 1).table);
    const double loading =
        prices_.packing(times(key.units, plan_.query_limbs() + 1)) + pages(2 * key.bytes()) + tables;
    const Count ciphertext_bytes = plan_.ciphertext_bytes(plan_.table_limbs());
    for (std::size_t server = 0; server < topology_.servers(); ++server) {
      const Count coefficients = plan_.table(server).coefficients.total;
      const Count items = plan_.table(server).items.total;
      forecast_.pass(
          server_name(server), owner_name(server), plan_.public_key_bytes(), {slowdowns_[server] * loading},
          threaded(request_.compressing(items).seconds + prices_.polynomials(items, coefficients)));
      upload(server, coefficients, ciphertext_bytes,
             times(coefficients, prices_.encryption(plan_.table_limbs())));
    }
  }

  void query(Count tables) {
    const Cut cut = plan_.query_cut();
    const auto limbs = static_cast<double>(plan_.table_limbs());
    // The first query gets the pages for the powers, and the others use them again.
    const double working = pages((plan_.baby_steps.highest + plan_.giant_steps.highest) * 2 *
                                 plan_.query_limbs() * plan_.ring.degree * sizeof(std::uint64_t)) /
                           plan_.all_query_tables();
    forecast_.compute(kClient, {pages(cut.bytes()) / plan_.all_query_tables()});
    const double fixed = working + prices_.powers() + prices_.blinding();
    // A few tables show how they overlap.
    const Count shown = std::min<Count>(tables, topology_.servers() > 64 ? 2 : 8);
    for (Count round = 0; round < shown; ++round) {
      const Count count = share_of(tables, round, shown);
      forecast_.compute(kClient,
                        {times(count, prices_.query()), static_cast<double>(plan_.query_ciphertexts())});
      pass_down(cut, count, true);
      for (std::size_t server = 0; server < topology_.servers(); ++server) {
        const double seconds = fixed + prices_.evaluation(plan_.table(server).coefficients.total);
        forecast_.compute(server_name(server), {slowdowns_[server] * times(count, seconds), limbs});
      }
    }
    multiply(0, products_.levels(), tables, kLeader);
    decrypt(tables, {.c1_bytes = plan_.share_bytes(),
                     .partial_bytes = plan_.limb_bytes(),
                     .renew = prices_.encryption(shamir::kSharedLimbs),
                     .masks = times(plan_.circle.partners(), prices_.mask()),
                     .partial = prices_.partial_decryption(),
                     .add = prices_.packing(2),
                     .combine = prices_.partial_decryption() / 2});
  }

 private:
  template <class Number>
  static double times(Count count, Number each) {
    return static_cast<double>(count) * static_cast<double>(each);
  }

  // Of `total` things that are told in so many parts.
  static Count share_of(Count total, Count part, Count parts) {
    return total * (part + 1) / parts - total * part / parts;
  }

  [[nodiscard]] Work at(std::size_t node, Work work) const {
    if (node < topology_.servers()) work.seconds *= slowdowns_[node];
    return work;
  }

  // From the leader to every holder.
  void pass_to_all(Count bytes) {
    for (const std::size_t node : from_the_top_) {
      for (const std::size_t child : tree_.children(node))
        forecast_.pass(tree_.name(node), tree_.name(child), bytes);
    }
  }

  // From the leader to every server. So many such messages in a row are told as one of longer pieces.
  void pass_down(const Cut& cut, Count count = 1, bool from_client = false) {
    for (std::size_t piece = 0; piece < cut.pieces(); ++piece) {
      Count bytes = 0;
      for (Count i = piece * count; i < (piece + 1) * count; ++i) bytes += cut.piece_bytes(i % cut.pieces());
      const costs::Traffic traffic = joined(bytes, count);
      if (from_client) forecast_.pass(kClient, kLeader, traffic);
      for (const std::size_t node : from_the_top_) {
        for (const std::size_t child : tree_.servers_under(node))
          forecast_.pass(tree_.name(node), server_name(child), traffic);
      }
    }
  }

  // Role::product_of, for the party `user`.
  void multiply(std::size_t first, unsigned level, Count tables, const std::string& user) {
    const std::string host = products_.host(first, level);
    if (level > 0) {
      multiply(first, level - 1, tables, host);
      if (const std::optional<std::size_t> second = products_.second(first, level)) {
        multiply(*second, level - 1, tables, host);
        // The first product gets the pages for seven polynomials under twice the limbs.
        const Count working = level == 1 ? 14 * plan_.levels.front().limbs * plan_.limb_bytes() : 0;
        const double seconds = times(tables, prices_.product(level - 1)) +
                               pages(working) / static_cast<double>(plan_.query_tables.size());
        forecast_.compute(host, at(host == kLeader ? tree_.leader() : first, {seconds, times(tables, 3)}));
      }
    }
    if (host != user) forecast_.pass(host, user, tables * plan_.ciphertext_bytes(plan_.levels[level].limbs));
  }

  // Any one draw of contributors costs about what the real one does.
  void generate_keys() {
    for (const std::size_t node : from_the_top_ | std::views::reverse) {
      for (const std::size_t child : tree_.children(node))
        forecast_.pass(tree_.name(child), tree_.name(node),
                       tree_.subtree(child).size() * kKeysAHolder * kExchangeKeyBytes);
    }
    pass_to_all(plan_.holders() * kKeysAHolder * kExchangeKeyBytes);

    const ServerSet contributors = plan_.contributors.draw(topology_.servers(), Coin({}));
    std::vector<Feeding> paths;
    for (const std::size_t node : from_the_top_) {
      Feeding feeding{node, node != tree_.leader() && contributors.has(node),
                      tree_.children_towards(node, contributors)};
      if (feeding.contributes || !feeding.children.empty()) paths.push_back(std::move(feeding));
    }
    const Count digits = plan_.query_limbs();
    const Count poly = plan_.key_poly_bytes();
    for (const Feeding& feeding : paths) {
      // Its two secrets, and the pages for those and for the first round's sums.
      const double starting = 2 * prices_.key_poly() + pages((4 + 2 * digits) * poly);
      if (feeding.contributes) forecast_.compute(tree_.name(feeding.node), at(feeding.node, {starting}));
    }
    add_up(paths, 1 + 2 * digits, poly, {prices_.key_poly()});
    for (Count part = 0; part < digits; ++part) {
      for (const Feeding& feeding : paths) {
        for (const std::size_t child : feeding.children)
          forecast_.pass(tree_.name(feeding.node), tree_.name(child), joined(2 * poly, 2));
      }
    }
    add_up(paths, digits, poly, {1.5 * prices_.key_poly()});
    forecast_.compute(kLeader, {pages(3 * plan_.key_cut().bytes())});
    // A contributor works on one batch of shares, and each party on its way holds a packed one.
    const Count all_shares = plan_.holders() * plan_.share_bytes();
    for (const Feeding& feeding : paths) {
      const Count bytes = (feeding.contributes ? plan_.batch_bytes() : 0) + all_shares / plan_.batches();
      forecast_.compute(tree_.name(feeding.node), at(feeding.node, {pages(bytes)}));
    }
    add_up(paths, plan_.batches(), all_shares / plan_.batches(),
           threaded(prices_.dealing() / static_cast<double>(plan_.batches())));
    forecast_.compute(kLeader, {pages(all_shares)});  // of its spool
    send_out_shares();
  }

  // A node between the leader and a contributor.
  struct Feeding {
    std::size_t node = 0;
    bool contributes = false;
    HolderTree::Nodes children;
  };

  // So many messages go up to the leader. `making` is a contributor's work on one.
  void add_up(std::span<const Feeding> paths, Count messages, Count bytes, Work making) {
    constexpr Count kMostShown = 48;
    const Count shown = std::min(messages, kMostShown);
    const double limbs = static_cast<double>(bytes) / static_cast<double>(plan_.limb_bytes());
    for (Count part = 0; part < shown; ++part) {
      const Count count = share_of(messages, part, shown);
      for (const auto& [node, contributes, children] : paths | std::views::reverse) {
        const std::string name = tree_.name(node);
        if (contributes) forecast_.compute(name, at(node, {times(count, making.seconds), making.tasks}));
        for (const std::size_t child : children)
          forecast_.pass(tree_.name(child), name, joined(count * bytes, count));
        if (const Count terms = children.size() + (contributes ? 1 : 0); terms > 1)
          forecast_.compute(
              name,
              at(node, threaded(times(count * (terms + 1), prices_.packing(limbs) + prices_.adding(limbs)))));
      }
    }
  }

  // A parcel is sent on as soon as it has come, so each is followed to its end.
  void send_out_shares() {
    const Count share = plan_.share_bytes();
    for (const std::size_t top : tree_.children(tree_.leader())) {
      for (const HolderTree::Nodes& holders : tree_.parcels(top)) {
        HolderTree::Nodes path{holders.front()};
        while (path.back() != top) path.push_back(path.back() / plan_.servers.fanout - 1);
        forecast_.compute(kLeader, {forecast_.cost("copy", 3 * holders.size() * share)});
        for (const std::size_t node : path | std::views::reverse)
          forecast_.pass(tree_.parent(node), tree_.name(node), holders.size() * share);
        for (const std::size_t holder : std::span(holders).subspan(1))
          forecast_.pass(tree_.parent(holder), tree_.name(holder), tree_.subtree(holder).size() * share);
      }
    }
    const double unpadding =
        times(plan_.contributors.count, 2 * prices_.mask() + forecast_.cost("threshold pair key", 1));
    for (std::size_t holder = 0; holder < plan_.holders(); ++holder)
      forecast_.compute(tree_.name(holder), at(holder, {unpadding}));
  }

  const Request& request_;
  const Plan& plan_;
  Prices prices_;
  HolderTree tree_;
  ProductTree products_;
  HolderTree::Nodes from_the_top_;  // a parent comes before its children
};

}  // namespace

costs::Forecast forecast_of(const Request& request, const Plan& plan) {
  costs::Forecast forecast = request.empty_forecast();
  RunForecaster forecaster(request, plan, forecast);
  forecaster.set_up();
  forecast.for_queries(plan.query_tables, [&](Count tables) { forecaster.query(tables); });
  return forecast;
}

}  // namespace psilab::protocols::dopsi_poly
