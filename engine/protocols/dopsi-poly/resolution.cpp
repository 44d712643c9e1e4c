#include <cmath>

#include "protocols/dopsi-poly/plan.hpp"

namespace psilab::protocols::dopsi_poly {
namespace {

// A field element stands for an item of any width, so texts lose nothing by the widest.
unsigned item_bits_of(const Request& request) {
  constexpr unsigned kWidest = 8 * sizeof(Item);
  return request.synthetic ? request.item_bits.value_or(kWidest) : kWidest;
}

std::vector<std::string> notes_of(const Request& request, const Plan& plan, const Guarantees& guarantees) {
  std::vector<std::string> notes;
  if (!plan.secure) notes.emplace_back(kInsecureNote);
  if (const unsigned bits = item_bits_of(request); request.item_bits.value_or(bits) != bits) {
    notes.push_back(text("sets.item_bits is ", *request.item_bits, ", but texts are hashed to ", bits,
                         " bits, which costs no more here."));
  }
  if (*guarantees.flooding_bits < kTargetBits) {
    notes.push_back(text("Flooding hides the noise by ", *guarantees.flooding_bits,
                         " bits, not 40: ", plan.circuit.levels, " levels of products leave no more of ",
                         plan.table_limbs(), " towers."));
  }
  if (guarantees.error_bound_log2 > -kTargetBits) {
    notes.push_back(text(
        "The run expects up to 2^", std::ceil(guarantees.false_matches_log2 * 10) / 10,
        " false matches, which takes its errors past 2^-40. A larger fhe.plain_modulus makes them rarer."));
  }
  if (plan.servers.live < plan.servers.count()) {
    notes.push_back(text(
        plan.servers.live, " of the ", plan.servers.count(),
        " servers are live. The others stand in: they hold real shares and decrypt with them, and borrow "
        "the time of their evaluation and of their products."));
  }
  const ServerTable& largest = *std::ranges::max_element(
      plan.server_tables, {}, [](const ServerTable& table) { return table.coefficients.total; });
  if (const Portion coefficients = largest.coefficients; coefficients.skipped() > 0) {
    notes.push_back(text(
        "A live server holds at most ", coefficients.executed, " of a table's ", coefficients.total,
        " ciphertexts, and their time is scaled. That leaves out the disk, from which a server reads up to ",
        divide_up(coefficients.total * plan.ciphertext_bytes(plan.table_limbs()), 1'000'000),
        " MB for each table of a query."));
  }
  if (plan.pools_secrets) {
    notes.push_back(text(
        "All ", plan.contributors.count,
        " contributors make the public keys. Of those that stand in, at most one deals the shares of all, "
        "and the others borrow its time."));
  }
  if (plan.stand_in_reach > 0) notes.push_back(far_masks_note(plan));
  if (request.servers.extrapolate && !request.synthetic)
    notes.emplace_back("Sets from files are never extrapolated.");
  return notes;
}

// Bytes of memory. The constants are measured on the largest ring, and rounded up.
class Memory {
 public:
  static constexpr Count kProgram = 80 << 20;  // with the rings' tables

  Memory(const Plan& plan, Count threads)
      : plan_(plan),
        threads_(threads),
        poly_((plan.query_limbs() + 1) * plan.ring.degree * sizeof(std::uint64_t)) {}

  // The relinearisation key, all powers of one table, and what each thread multiplies.
  [[nodiscard]] Count server() const {
    constexpr Count kWorkingPolys = 16;
    const Count polys = 2 * (plan_.query_limbs() + plan_.baby_steps.highest + plan_.giant_steps.highest) +
                        (threads_ + 1) * kWorkingPolys;
    return std::max(polys * poly_ + 4 * values(), key_maker());
  }

  // A contributor or the leader: two rounds of the key, and a few batches of shares.
  [[nodiscard]] Count key_maker() const {
    const Count feeders = std::min(plan_.contributors.count,
                                   plan_.servers.fanout == 0 ? plan_.holders() : plan_.servers.fanout);
    return 4 * plan_.key_cut().bytes() + (feeders + 3) * plan_.batch_bytes();
  }

  [[nodiscard]] Count client() const { return 2 * plan_.query_cut().bytes() + 2 * values(); }

  [[nodiscard]] Count owner(const ServerTable& table) const {
    constexpr Count kBytesAnItem = 96;
    return table.items.executed * kBytesAnItem +
           2 * table.coefficients.executed * plan_.cuckoo.bins * sizeof(Element);
  }

  // One value for each of a query's tables.
  [[nodiscard]] Count values() const { return plan_.most_query_tables() * 2 * poly_; }
  [[nodiscard]] Count shares() const { return plan_.holders() * plan_.share_bytes(); }
  // All contributors hold their secrets at once, and those that deal a batch of shares.
  [[nodiscard]] Count contributions() const {
    const Count count = plan_.contributors.count;
    const Count dealers = plan_.pools_secrets ? std::min(count, plan_.servers.live + 2) : count;
    return count * 3 * poly_ + dealers * plan_.batch_bytes();
  }

 private:
  const Plan& plan_;
  Count threads_;
  Count poly_;
};

void estimate_space(const Plan& plan, Count threads, Resolution& resolution) {
  constexpr Count kBytesAServer = 128 << 10;  // its stack and its trace
  const Memory memory(plan, threads);
  const bool has_dealer = plan.keys == KeySource::kDealer;
  const Count ciphertext = plan.ciphertext_bytes(plan.table_limbs());
  ServerResolution& servers = *resolution.servers;

  resolution.stored.small = plan.public_key_bytes() + plan.share_bytes() +
                            plan.holders() * kKeysAHolder * shamir::kExchangeKeyBytes;
  for (const ServerTable& table : plan.server_tables) {
    const Count stored =
        resolution.stored.small + plan.key_cut().bytes() + table.coefficients.total * ciphertext;
    servers.needs.push_back({stored, Memory::kProgram + memory.server()});
    resolution.stored.large = std::max(resolution.stored.large, stored);
  }

  Count owner = 0;
  Count sets = 0;
  servers.disk_bytes = has_dealer ? 0 : memory.shares();  // at the leader, under their pads
  for (std::size_t live = 0; live < plan.servers.live; ++live) {
    const ServerTable& table = plan.table(live);
    servers.held_sizes.push_back(table.items.executed);
    servers.disk_bytes += table.coefficients.executed * ciphertext;
    owner = std::max(owner, memory.owner(table));
    sets += table.items.executed * 2 * sizeof(Item);
  }
  resolution.memory_bytes =
      Memory::kProgram + std::max({memory.server(), memory.client(), owner,
                                   has_dealer ? memory.key_maker() + memory.shares() : 0});
  // Values wait for their product at each level. With several tables, every live server's may wait.
  const Count waiting = plan.circuit.levels + (plan.most_query_tables() > 1 ? plan.servers.live : 0);
  servers.together_memory_bytes =
      Memory::kProgram + memory.server() + memory.key_maker() + memory.contributions() +
      memory.shares() * 5 / 4 + owner + sets + waiting * memory.values() +
      plan.most_query_tables() * plan.query_cut().bytes() + plan.servers.count() * kBytesAServer;
}

}  // namespace

Resolution resolution_of(const Request& request, const Plan& plan) {
  Guarantees guarantees = plan.guarantees;
  guarantees.security_bits = plan.secure ? 128 : 0;
  guarantees.circuit_privacy = "flooded";
  guarantees.flooding_bits = static_cast<unsigned>(std::max(0.0, plan.margins.flooding_bits));
  guarantees.noise_headroom_bits = static_cast<unsigned>(plan.margins.headroom_bits);
  Resolution resolution{
      .item_bits = item_bits_of(request),
      .parameters = {kFunctions.is(plan.cuckoo.functions),
                     kSecurity.is(plan.secure ? Security::kStandard : Security::kNone),
                     kRingDegree.is(plan.ring.degree), kPlainModulus.is(plan.ring.plain_modulus()),
                     kLimbs.is(plan.table_limbs()), kForm.is(static_cast<Form>(plan.circuit.depth)),
                     kKeys.is(plan.keys)},
      .guarantees = guarantees,
      .notes = notes_of(request, plan, guarantees),
      .servers = ServerResolution{
          .extrapolated = plan.servers.extrapolate,
          .figures = {
              {"plain_modulus", plan.ring.plain_modulus()},
              {"mask_partners", plan.circle.partners()},
              {"key_contributors", plan.contributors.count},
              {"depth", plan.circuit.depth + (plan.circuit.has_giant_steps ? 2 : 1) + plan.circuit.levels},
              {"modulus_bits", plan.query_limbs() * kLimbBits + bit_length(plan.ring.special_prime)},
              {"ciphertext_bytes", plan.ciphertext_bytes(plan.table_limbs())},
              {"query_bytes", plan.query_cut().bytes()},
              {"table_columns", plan.circuit.coefficients},
              {"query_tables", plan.most_query_tables()}}}};
  estimate_space(plan, request.large_threads, resolution);
  return resolution;
}

}  // namespace psilab::protocols::dopsi_poly
