#include "families/consortium/forecaster.hpp"

#include <numeric>
#include <random>

#include "families/consortium/server_set.hpp"

namespace psilab::consortium {

Forecaster::Forecaster(const Layout& layout, costs::Forecast& forecast)
    : topology_(layout.servers), forecast_(forecast), layout_(layout) {
  for (const ServerGroup& group : layout.servers.groups)
    slowdowns_.insert(slowdowns_.end(), group.count, group.slowdown);
}

// A long upload overlaps its encryption, which a few messages show well enough.
void Forecaster::upload(std::size_t server, Count ciphertexts, Count ciphertext_bytes, double encrypting) {
  const Count bytes = ciphertexts * ciphertext_bytes;
  const Count messages = std::min<Count>(ciphertexts, topology_.servers() > 64 ? 4 : 32);
  forecast_.pass(owner_name(server), server_name(server), joined(bytes, ciphertexts, messages),
                 costs::threaded(encrypting), {slowdowns_[server] * pages(bytes)});
}

void Forecaster::decrypt(Count parts, const Decryption& each) {
  for (Count attempt = 0; attempt < layout_.attempts(); ++attempt) attempt_to_decrypt(parts, each, attempt);
}

void Forecaster::attempt_to_decrypt(Count parts, const Decryption& each, Count attempt) {
  // The dropouts come first. For the rest, any one committee costs about what the real, secret one does.
  const std::size_t servers = topology_.servers();
  const std::size_t staying = servers - layout_.servers.dropouts;
  const std::size_t present =
      servers - std::min(layout_.servers.dropouts, attempt * (layout_.servers.threshold - 1));
  std::vector<std::size_t> order(present);
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::shuffle(std::span(order).last(staying), std::mt19937_64(order.size()));
  ServerSet committee(servers);
  for (const std::size_t server : std::span(order).first(layout_.servers.threshold - 1))
    committee.add(server);
  const bool is_last = present == staying;

  const auto count = static_cast<double>(parts);
  const Count list_bytes = committee.bytes().size();
  const auto answer = [&](bool is_whole) {
    return is_whole ? joined(list_bytes + parts * each.partial_bytes, 2) : costs::Traffic(list_bytes);
  };
  const Count partners = layout_.circle.partners();
  const auto decrypt_in_part = [&](const std::string& party, double slowdown) {
    forecast_.compute(
        party, {slowdown * forecast_.cost("threshold pair key", partners), static_cast<double>(partners)});
    forecast_.compute(party, {slowdown * count * (each.masks + each.partial), count});
  };
  const costs::Work adding{count * each.add};
  forecast_.pass(kLeader, kClient, joined(list_bytes + parts * 2 * each.c1_bytes, 2), {count * each.renew});
  decrypt_in_part(kClient, 1);

  std::vector<bool> asked(servers);
  for (std::size_t server = 0; server < present; ++server) {
    asked[server] = topology_.any_from(server, [&](std::size_t one) { return committee.has(one); });
  }
  // The empty committee that ends the query is counted with the last attempt's.
  const Count lists = is_last ? 2 : 1;
  const auto call = [&](const std::string& parent, Topology::Range children) {
    for (const std::size_t child : children) {
      if (child >= present) continue;
      forecast_.pass(parent, server_name(child),
                     asked[child] ? joined(lists * list_bytes + parts * each.c1_bytes, lists + 1)
                                  : joined(lists * list_bytes, lists));
    }
  };
  const auto gather = [&](const std::string& party, Topology::Range children) {
    for (const std::size_t child : children) {
      if (asked[child]) forecast_.receive(party, server_name(child), adding);
    }
  };
  call(kLeader, topology_.leaders_children());
  for (std::size_t server = 0; server < present; ++server)
    call(server_name(server), topology_.children(server));
  const auto drops_out = [&](std::size_t server) { return server >= staying && committee.has(server); };
  for (std::size_t server = present; server-- > 0;) {
    if (!asked[server]) continue;
    if (committee.has(server) && !drops_out(server)) decrypt_in_part(server_name(server), slowdowns_[server]);
    gather(server_name(server), topology_.children(server));
    forecast_.send(server_name(server), topology_.is_star() ? kClient : topology_.parent(server),
                   answer(!topology_.any_from(server, drops_out)));
  }
  gather(topology_.is_star() ? kClient : kLeader, topology_.leaders_children());
  if (topology_.is_star()) {
    forecast_.pass(kClient, kLeader, list_bytes);
  } else {
    forecast_.pass(kLeader, kClient, answer(is_last));
  }
  if (is_last) forecast_.compute(kClient, {count * each.combine});
}

}  // namespace psilab::consortium
