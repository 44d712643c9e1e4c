#include "outsourced/role.hpp"

namespace psilab::outsourced {
namespace {

// ThFHE.Setup by a trusted party, as in the paper's experiments. It keeps nothing.
class Dealer final : public Role {
 public:
  using Role::Role;

  void set_up(const ItemSet& /*set*/) override {
    site_.meter.step("keys");
    const threshold::SecretKey secret(ring_);
    const Message public_keys = make_public_keys(secret);
    const Message server_keys =
        transport::share(secret.evaluation_keys(plan_.budget.server_keys, site_.pool));
    std::vector<Bytes> shares = commons_.sharing.deal(secret.value(), site_.pool);

    site_.peers.send(kClient, public_keys);
    site_.peers.send(kClient, transport::share(std::move(shares.back())));
    site_.peers.send(kLeader, public_keys);
    site_.peers.send(kLeader, transport::share(secret.evaluation_keys(plan_.budget.leader_keys, site_.pool)));
    for (std::size_t server = 0; server < topology_.servers(); ++server) {
      site_.peers.send(server_name(server), public_keys);
      site_.peers.send(server_name(server), server_keys);
      site_.peers.send(server_name(server), transport::share(std::move(shares[server])));
    }
  }

 private:
  [[nodiscard]] Message make_public_keys(const threshold::SecretKey& secret) const {
    Bytes bytes(sizeof(Seed) + threshold::public_key_bytes(ring_.parameters()));
    Writer out(bytes);
    out.seed(secure_random().seed());
    secret.write_public_key(out);
    return transport::share(std::move(bytes));
  }
};

}  // namespace

std::unique_ptr<Role> make_dealer(Commons& commons, protocols::Site site) {
  return std::make_unique<Dealer>(commons, site);
}

}  // namespace psilab::outsourced
