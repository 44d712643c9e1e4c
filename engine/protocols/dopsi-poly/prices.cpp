#include "protocols/dopsi-poly/prices.hpp"

#include "crypto/bfv/prices.hpp"

namespace psilab::protocols::dopsi_poly {
namespace {

double real(Count count) {
  return static_cast<double>(count);
}

// These calibrated operations take two passes over each limb.
double one_pass(const costs::Costs& cost, const char* operation, std::size_t degree) {
  constexpr std::size_t kMeasuredLimbs = 7;
  return cost(operation, kMeasuredLimbs) / (2 * kMeasuredLimbs) * real(degree) / bfv::Prices::kMeasuredDegree;
}

}  // namespace

// The curve "ntt" times eight transforms, and products that are worth about one more.
Prices::Prices(const costs::Costs& cost, const Plan& plan)
    : cost_(cost),
      plan_(plan),
      ntt_(cost("ntt", plan.ring.degree) / 9),
      pass_(one_pass(cost, "bfv accumulate", plan.ring.degree)),
      pack_(one_pass(cost, "bfv expand", plan.ring.degree)) {}

double Prices::encryption(std::size_t limbs) const {
  return real(limbs + 1) * (5 * ntt_ + 8 * pass_ + 2 * pack_);
}

// A step of Field::from_roots is 16 products under one slot's prime.
double Prices::polynomials(Count items, Count coefficients) const {
  const double steps = real(coefficients) * real(coefficients) / 2;
  return cost_("PermutationHash::locate", items) + cost_("gather", items * plan_.cuckoo.functions) +
         steps * pass_ / 2 + real(coefficients) * 4 * pack_;
}

double Prices::query() const {
  return real(plan_.query_ciphertexts()) * encryption(plan_.query_limbs());
}

double Prices::relinearisation(double limbs) const {
  return limbs * (limbs + 1) * (ntt_ + 2 * pass_) + limbs * (2 * ntt_ + 4 * pass_);
}

double Prices::powers() const {
  double seconds = packing(real(2 * plan_.query_ciphertexts() * plan_.query_limbs()));
  for (const PowerPlan* steps : {&plan_.baby_steps, &plan_.giant_steps}) {
    double limbs = real(plan_.query_limbs());
    double held = real(steps->sent.size());
    for (const std::vector<PowerPlan::Product>& round : steps->rounds) {
      held += real(round.size());
      seconds += real(round.size()) * (relinearisation(limbs) + 5 * limbs * pass_) +
                 held * 2 * limbs * (ntt_ + pass_);
      --limbs;
    }
    seconds += held * 2 * limbs * pass_;
  }
  return seconds;
}

// Its four products are on limbs that stay in the cache, which halves their cost.
double Prices::evaluation(Count coefficients) const {
  const double reading = 2 * (cost_("copy", plan_.limb_bytes()) + pack_);
  return real(coefficients * plan_.table_limbs()) * (reading + 2 * pass_);
}

double Prices::blinding() const {
  const double limbs = real(plan_.table_limbs());
  return (plan_.circuit.has_giant_steps ? 2 : 1) * relinearisation(limbs) +
         limbs * (4 * ntt_ + 12 * pass_ + 2 * pack_);
}

// Seven polynomials are transformed under twice the limbs, and ten change their basis.
double Prices::product(unsigned level) const {
  const double limbs = real(plan_.levels[level].limbs);
  return (2 * limbs + 1) * (7 * ntt_ + 14 * pass_) + 10 * limbs * (limbs + 1) * pass_ / 4 +
         relinearisation(limbs) + packing(6 * limbs);
}

double Prices::partial_decryption() const {
  return shamir::kSharedLimbs * (4 * ntt_ + 8 * pass_ + 3 * pack_);
}

double Prices::mask() const {
  return shamir::kSharedLimbs * pack_;
}

double Prices::key_poly() const {
  return real(plan_.query_limbs() + 1) * (ntt_ + 2 * pass_ + 3 * pack_);
}

// Drawing each coefficient's polynomial takes as long as the shares of some holders more.
double Prices::dealing() const {
  constexpr Count kFixedHolders = 28;
  return real(plan_.holders() + kFixedHolders) *
         (shamir::kSharedLimbs * (ntt_ + 2 * pass_ + 3 * pack_) + cost_("threshold pair key", 1));
}

double query_price(const Request& request, const Plan& plan) {
  const Prices prices(request.costs, plan);
  const Count servers = plan.servers.count();
  const bool is_star = plan.servers.fanout == 0;
  const Count fanout = is_star ? servers : std::min(plan.servers.fanout, servers);
  Count height = 0;
  for (Count reached = 0; reached < servers; ++height) reached = (reached + 1) * fanout;

  // Each level holds the query up by one piece.
  const Cut cut = plan.query_cut();
  double bytes = real(fanout) * real(cut.bytes() + height * cut.piece_bytes(0));
  const double slowdown = std::ranges::max(plan.servers.groups, {}, &ServerGroup::slowdown).slowdown;
  double serving =
      slowdown * (prices.powers() + prices.evaluation(plan.circuit.coefficients) + prices.blinding());
  for (unsigned level = 0; level < plan.circuit.levels; ++level) {
    serving += prices.product(level) * (is_star ? real(servers) / real(Count{2} << level) : slowdown);
    if (!is_star) bytes += real(plan.ciphertext_bytes(plan.levels[level].limbs));
  }
  if (is_star) bytes += real(servers * plan.ciphertext_bytes(plan.levels.front().limbs));
  bytes += real(height * fanout * (plan.share_bytes() + plan.limb_bytes()));

  const double tables = plan.all_query_tables();
  const double asking = tables * prices.query();
  const double small_seconds = asking / real(std::min(request.small_threads, plan.query_ciphertexts()));
  return request.price(
      {.bytes = tables * bytes,
       .seconds =
           small_seconds + tables * serving / real(std::min(request.large_threads, plan.table_limbs())),
       .small_cpu_seconds = asking,
       .small_seconds = small_seconds});
}

}  // namespace psilab::protocols::dopsi_poly
