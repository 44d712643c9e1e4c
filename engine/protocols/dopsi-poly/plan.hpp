#pragma once

#include "api/ring_parameters.hpp"
#include "families/consortium/layout.hpp"
#include "protocols/dopsi-poly/joint_key.hpp"
#include "protocols/dopsi-poly/noise.hpp"
#include "protocols/dopsi-poly/pieces.hpp"
#include "protocols/dopsi-poly/powers.hpp"
#include "protocols/dopsi-poly/trees.hpp"

namespace psilab::protocols::dopsi_poly {

// Its number is the depth of the products that a server spends on the query's powers.
enum class Form : std::uint8_t { kWide, kMedium, kLean };
inline const Parameter<Form> kForm{
    "options.form",
    "wide sends every power of the query that a server needs. medium and lean send fewer, and servers make "
    "the rest at a depth of 1 or 2. Auto: the quickest query on the run's link.",
    {"wide", "medium", "lean"}};

inline constexpr Count kMostInsecureLimbs = 32;
inline const Parameter<Count> kLimbs{
    "fhe.towers",
    "49-bit primes in a table's modulus. Auto: the fewest that leave 40 bits of flooding.",
    {shamir::kSharedLimbs, kMostInsecureLimbs}};

// The table of each server in one ServerGroup.
struct ServerTable {
  Count end = 0;  // one past the last of these servers
  Portion items;
  Portion coefficients;  // of a bin's polynomial (L + 1), and so ciphertexts
};

struct Plan : Layout {
  KeySource keys = KeySource::kDistributed;
  Contributors contributors;
  Count batch_coefficients = 0;  // shares are dealt in batches of so many, each for all holders
  PowerPlan baby_steps;          // y^i, for i below b
  PowerPlan giant_steps;         // y^(bj), for j below g
  Circuit circuit;
  bfv::RingParameters ring;  // with all of a query's limbs
  std::vector<Level> levels;
  shamir::Margins margins;
  Guarantees guarantees;
  std::vector<ServerTable> server_tables;  // one a ServerGroup
  bool pools_secrets = false;              // see stand_ins.hpp

  [[nodiscard]] const ServerTable& table(std::size_t server) const {
    return *std::ranges::upper_bound(server_tables, server, {}, &ServerTable::end);
  }

  [[nodiscard]] std::size_t query_limbs() const { return ring.primes.size(); }
  [[nodiscard]] std::size_t table_limbs() const { return query_limbs() - circuit.depth; }
  [[nodiscard]] std::size_t query_ciphertexts() const {
    return baby_steps.sent.size() + giant_steps.sent.size();
  }
  [[nodiscard]] unsigned flooding_width() const {
    return shamir::flooding_width(ceiling_of(ring), servers.threshold);
  }

  // Sizes of messages, for both the parties and the forecast.
  [[nodiscard]] Count limb_bytes() const { return packed_size(ring.degree, kLimbBits); }
  [[nodiscard]] Count ciphertext_bytes(std::size_t limbs) const { return 2 * limbs * limb_bytes(); }
  [[nodiscard]] Count share_bytes() const { return shamir::kSharedLimbs * limb_bytes(); }
  [[nodiscard]] Count key_poly_bytes() const { return bfv::poly_size(ring, true); }
  // The coin, the seed of a, and the public key's other half.
  [[nodiscard]] Count public_key_bytes() const { return 2 * sizeof(Seed) + key_poly_bytes(); }
  // In limbs, for one of a query's tables; and in polynomials, for the relinearisation key.
  [[nodiscard]] Cut query_cut() const;
  [[nodiscard]] Cut key_cut() const;
  [[nodiscard]] Count batches() const { return shamir::kSharedLimbs * ring.degree / batch_coefficients; }
  // In a contributor's memory.
  [[nodiscard]] Count batch_bytes() const { return holders() * batch_coefficients * sizeof(std::uint64_t); }
};

// Throws BadParameter.
Plan make_plan(const Request& request);

Resolution resolution_of(const Request& request, const Plan& plan);
costs::Forecast forecast_of(const Request& request, const Plan& plan);

}  // namespace psilab::protocols::dopsi_poly
