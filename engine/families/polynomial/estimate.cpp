#include "families/polynomial/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "families/polynomial/bins.hpp"
#include "families/polynomial/roots.hpp"

namespace psilab::polynomial {
namespace {

constexpr double kMostCachedBytes = 640 << 20;

template <class Number>
double real(Number number) {
  return static_cast<double>(number);
}

const char* roots_curve(std::uint64_t plain_modulus) {
  if (plain_modulus <= kLargestForDoubles) return "roots";
  return bit_length(plain_modulus) > bfv::Prices::kNarrowBits ? "widest roots" : "wide roots";
}

}  // namespace

double modulus_bits(const Candidate& candidate, const Request& request, unsigned flooding_bits) {
  const Layout& layout = candidate.layout;
  const double plain = std::log2(real(layout.plain_modulus));
  const double ring = std::log2(real(layout.ring_degree));
  const double by_plaintext = plain + ring / 2 - 1.8;
  const double by_ciphertext = plain + ring - 1.6;
  const double coefficients = real(layout.replies()) * real(layout.ring_degree) *
                              real(std::max<std::size_t>(request.small_sizes.size(), 1));
  const double count = std::log2(coefficients);
  // The largest noise of the run, from a term of so many Gaussians, of which `masks` may be the same. It is
  // ten deviations, unless one frequency stands out: a fit to bfv::Tail. A flood follows the deviation alone.
  const auto largest = [&](unsigned products, unsigned masks, unsigned gaussians) {
    const double deviations = 3.3 + 0.2 * products * products + (masks < 2 ? 0 : 0.25 * masks * (masks - 1));
    const double one_frequency =
        1.5 * products + 1.3 * masks + 1.1 * gaussians - 0.4 * ring + 0.04 * count + 0.7;
    return 1.7 + products * by_ciphertext +
           (flooding_bits == 0 ? std::max(deviations, one_frequency) : deviations);
  };

  const double terms = real(candidate.low_degree == 0 ? layout.degree() : candidate.low_degree);
  const unsigned low = candidate.low_depth;
  const unsigned high = candidate.high_depth;
  const double inner_sum = by_plaintext + std::log2(terms) / 2;
  double noise = largest(low, low, low + 2) + inner_sum;
  if (candidate.low_degree != 0) {
    noise = std::max(largest(low + 1, low, low + 3) + inner_sum, largest(high + 1, high, high + 2)) +
            std::log2(real(layout.degree()) / terms) / 2 - 0.5;
  }
  if (layout.planes() > 1) noise += by_plaintext + 1;
  return noise + plain + (flooding_bits == 0 ? 1.5 : 1.2 + flooding_bits + count);
}

bool keeps_ntt_form(const Layout& layout, Style style, std::size_t limbs) {
  const bool blinded_coefficients = style.blinded && layout.exact;
  return !blinded_coefficients && real(layout.batches() * layout.bin_size * layout.ring_degree * limbs * 8) *
                                          (1 + layout.label_rows()) <=
                                      kMostCachedBytes;
}

Estimator::Estimator(const Request& request, Style style) : request_(request), style_(style) {
  const costs::Costs& cost = request.costs;
  const double held = real(std::max<std::uint64_t>(request.large_size, 1));
  locating_ = cost("PermutationHash::locate", held);
  placing_ = cost("Bins::Bins", 3 * held) / (3 * held);
  shuffling_ = cost("shuffle", 1);
  laying_out_ = cost("Bins::coefficients", held) / held;
  byte_ = cost("memory", 1);
  copying_ = cost("copy", 1);
}

Seconds Estimator::seconds(const Circuit& circuit, const bfv::Prices& ring) const {
  const Layout& layout = circuit.layout;
  const bfv::Prices prices = ring.under(layout.plain_modulus);
  const double slots = real(layout.ring_degree);
  const double batches = real(layout.batches());
  const double partitions = real(layout.partitions);
  const double degree = real(layout.degree());
  const double placements = real(request_.large_size * layout.shape.functions);

  // Items that are not shuffled fill the first partitions, as far as the fullest bin is expected to reach.
  const double load = placements / real(layout.shape.bins);
  const double fullest = load + std::sqrt(1.7 * load * std::log(real(layout.shape.bins))) + 2;
  const double terms = style_.hides_loads() ? partitions * degree : std::min(partitions * degree, fullest);
  const double whole = std::floor(terms / degree);
  const double rest = terms - whole * degree;
  const char* roots = roots_curve(layout.plain_modulus);
  const auto blocks_of = [&](double length) {
    return circuit.low_degree == 0 ? 0 : std::floor(length / real(circuit.low_degree + 1));
  };
  const double blocks = whole * blocks_of(degree) + blocks_of(rest);
  const double sums = blocks == 0 ? 0 : whole + std::min(blocks_of(rest), 1.0);

  const bool cached = keeps_ntt_form(layout, style_, circuit.limbs);
  const double key_parts = circuit.products > 0 || circuit.low_degree != 0 ? real(circuit.limbs + 1) : 1;
  const double labels = layout.label_rows();
  const double coefficients = batches * (terms + partitions) * (1 + labels);
  const double evaluations = layout.exact ? layout.rows : 1 + labels;
  const double replies = real(layout.replies());
  const double combining =
      style_.blinded && !layout.exact
          ? batches * partitions * (prices.ntt + layout.rows * (prices.factor + prices.accumulate)) +
                replies * prices.ntt
          : 0;
  const double powers = real(circuit.sent + circuit.products);
  const double limb_bytes = 8 * slots;
  const double table_bytes =
      coefficients * limb_bytes * real(cached ? circuit.limbs + (style_.updates > 0 ? 1 : 0) : 1);
  const double power_bytes = layout.planes() * 2 * limb_bytes *
                             (powers * real(circuit.limbs) + real(circuit.factors * (circuit.limbs + 1)));
  const double table_pages = request_.costs("memory", table_bytes);
  // A blinding factor goes into each coefficient, by a product of one limb.
  const double blinding = style_.blinded && layout.exact ? prices.accumulate / real(2 * circuit.limbs) : 0;
  const double gathering = batches * slots * terms * laying_out_ * (1 + labels);
  // Interpolation has twice the products of the roots for each row, and reduces more.
  const double multiplying = batches * slots *
                             (whole * request_.costs(roots, degree) + request_.costs(roots, rest)) *
                             (labels == 0 ? 1 : 6 + 2 * labels);
  const double encoding = cached ? coefficients * prices.factor : 0;
  // An update works out the slots that it touches, and encodes the polynomials that have one of those.
  const double moves = real(style_.changes * layout.shape.functions);
  const auto touched = [&](double targets) { return -std::expm1(-moves / targets); };
  const double cells = real(layout.shape.bins) * partitions;
  const double swaps = 1 + moves / 2 / cells;  // in a slot that changes
  // Slots that are worked on together take as many passes as the one with the most swaps.
  const double passes = swaps + 2.5 * std::sqrt(swaps - 1);
  const double reworking = labels > 0 || kDegreeForEachSwap * swaps > degree
                               ? gathering + multiplying
                               : coefficients * (1 + 1.5 * passes) * prices.accumulate / real(circuit.limbs);
  const double update = moves * 30 * placing_ + touched(cells) * reworking +
                        touched(partitions * std::max(1.0, batches / layout.item_slots)) * encoding;
  // The limbs, the special prime and the plain modulus. Decrypting takes one prime more, and products as many
  // as the limbs and one.
  const double tables = real(circuit.limbs + 2) * prices.table;
  return {.keys = tables + prices.table + key_parts * prices.key,
          .hashing = locating_ * (layout.exact ? 1 : 1 + layout.item_slots / 4.0) + placements * placing_ +
                     real(layout.shape.bins) * partitions * degree *
                         (4 * byte_ + (style_.hides_loads() ? shuffling_ : 0)),
          .polynomials = tables + gathering + multiplying + table_pages + encoding,
          .serial = tables + table_pages / 2,  // threads that get pages hold each other up
          .update = update,
          .loading = key_parts * prices.load_key + (key_parts > 1 ? key_parts * prices.table : 0),
          .encryption = batches * real(circuit.sent) * prices.encrypt,
          .powers = batches * (real(circuit.sent) * prices.expand + real(circuit.factors) * prices.prepare +
                               (powers - real(circuit.factors)) * prices.ntt +
                               real(circuit.products) * (prices.tensor + prices.finish)),
          .evaluation = evaluations * batches *
                            (terms * (prices.accumulate + (cached ? 0 : prices.factor) + blinding) +
                             (blocks + partitions) * (prices.ntt + prices.term) +
                             blocks * (prices.prepare + prices.tensor) + sums * prices.finish) +
                        combining + replies * (prices.release + (style_.masked ? prices.term : 0)),
          .decryption = replies * prices.decrypt,
          .power_bytes = power_bytes};
}

double Estimator::price(const Candidate& candidate, double bits, std::size_t limbs) {
  const Layout& layout = candidate.layout;
  const std::uint64_t blocks = candidate.low_degree == 0 ? 0 : layout.degree() / (candidate.low_degree + 1);
  const std::size_t sent = candidate.sent.size();
  const std::size_t powers = std::max(sent, blocks == 0 ? layout.degree() : candidate.low_degree + blocks);
  const Circuit circuit{
      .layout = layout,
      .low_degree = candidate.low_degree,
      .sent = sent,
      .products = powers - sent,
      .factors = std::min(powers, blocks + (powers > sent ? sent * std::max(candidate.low_depth, 1U) : 0)),
      .limbs = limbs};
  const Seconds time = seconds(
      circuit, prices_.try_emplace({layout.ring_degree, limbs}, request_.costs, layout.ring_degree, limbs)
                   .first->second);

  const double slots = real(layout.ring_degree);
  const double primes = real(limbs);
  const double queries = real(std::max<std::size_t>(request_.small_sizes.size(), 1));
  const double plain = std::log2(real(layout.plain_modulus));
  const double key_bits = (powers > sent || blocks > 0 ? primes + 1 : 1) * slots * (bits + bits / primes);
  const double query_bits =
      slots * (real(layout.batches() * sent) * bits + real(layout.replies()) * (2 * plain + 12));
  const double cells = queries * real(layout.partitions * layout.shape.bins);
  const double asked = real(request_.items_asked()) * real(layout.partitions);
  const double bytes =
      (key_bits + queries * query_bits + cells * style_.cell_bits + asked * style_.asked_bits) / 8;

  const double receiver = queries * (time.encryption + time.decryption);
  const double shared = time.hashing + time.polynomials + real(style_.updates) * time.update;
  const double sender = shared + queries * (time.powers + time.evaluation);
  const double later = cells * style_.cell_seconds + asked * style_.asked_seconds;
  return request_.price({.bytes = bytes,
                         .seconds = time.keys + time.loading + receiver / real(request_.small_threads) +
                                    (sender + later) / real(request_.large_threads) + 2 * bytes * copying_,
                         .small_cpu_seconds = time.keys + receiver + later,
                         .small_seconds = time.keys + receiver / real(request_.small_threads),
                         .shared_seconds = shared / real(request_.large_threads)});
}

}  // namespace psilab::polynomial
