#include "polynomial/estimate.hpp"

#include <cmath>

namespace psilab::polynomial {
namespace {

constexpr double kMostCachedBytes = 640 << 20;
// An unshaped link still costs the copying.
constexpr double kFastestBitsPerSecond = 2e9;

template <class Number>
double real(Number number) {
  return static_cast<double>(number);
}

double replies(const Candidate& candidate) {
  return real(candidate.layout.batches() / candidate.planes * candidate.layout.partitions * candidate.rows);
}

}  // namespace

double modulus_bits(const Candidate& candidate, const protocols::Request& request, unsigned flooding_bits) {
  const Layout& layout = candidate.layout;
  const double plain = std::log2(real(layout.plain_modulus));
  const double ring = std::log2(real(layout.ring_degree));
  const double by_plaintext = plain + ring / 2 - 1.8;
  const auto at_depth = [&](unsigned depth) { return 1.7 + depth * (plain + ring - 1.6 + 0.25 * depth); };

  const double terms = real(candidate.low_degree == 0 ? layout.degree() : candidate.low_degree);
  double noise = at_depth(candidate.low_depth) + by_plaintext + std::log2(terms) / 2;
  if (candidate.low_degree != 0) {
    noise = std::max(noise, at_depth(candidate.high_depth)) + plain + ring - 1.6 +
            std::log2(real(layout.degree()) / terms) / 2;
  }
  if (candidate.planes > 1) noise += by_plaintext + 1;
  const double coefficients =
      replies(candidate) * real(layout.ring_degree * std::max<std::size_t>(request.small_sizes.size(), 1));
  return noise + 3.3 + plain + (flooding_bits == 0 ? 1.5 : 1.2 + flooding_bits + std::log2(coefficients));
}

bool keeps_ntt_form(const Layout& layout, Style style, std::size_t limbs) {
  const bool blinded_coefficients = style.blinded && layout.exact;
  return !blinded_coefficients &&
         real(layout.batches() * layout.bin_size * layout.ring_degree * limbs * 8) <= kMostCachedBytes;
}

double cost(const Candidate& candidate, const protocols::Request& request, Style style, double bits,
            std::size_t limbs) {
  const Layout& layout = candidate.layout;
  const double slots = real(layout.ring_degree);
  const double primes = real(limbs);
  const double batches = real(layout.batches());
  const double degree = real(layout.degree());
  const double polynomials = batches * real(layout.partitions);
  const double sent = real(candidate.sent.size());
  const double blocks = candidate.low_degree == 0 ? 0 : std::floor(degree / real(candidate.low_degree + 1));
  const double products = std::max(0.0, (blocks == 0 ? degree : real(candidate.low_degree) + blocks) - sent);
  const double queries = real(std::max<std::size_t>(request.small_sizes.size(), 1));
  const double plain = std::log2(real(layout.plain_modulus));

  // Microseconds at ring degree 8192, on one core with HEXL.
  const double product = 40 * primes * primes + 330 * primes;
  const bool cached = keeps_ntt_form(layout, style, limbs);
  const double coefficient = (cached ? 14 * primes : 20 + 26 * primes) * (layout.exact ? candidate.rows : 1);
  const double set_up =
      polynomials * degree * ((plain < 25 ? 0.5 : 2.5) * degree + (cached ? 50 * primes : 40));
  const double sender =
      batches * (products * product + sent * 110 * primes) +
      polynomials * (degree * coefficient + blocks * 190 * primes + (blocks == 0 ? 0 : product)) +
      replies(candidate) * (100 + (80 + 30.0 * (candidate.planes - 1)) * primes);
  const double receiver = batches * sent * (60 + 70 * primes) + replies(candidate) * 100;
  const double seconds = 1e-6 * slots / 8192;

  const double key_bits = (products + blocks > 0 ? primes + 1 : 1) * slots * (bits + bits / primes);
  const double query_bits =
      slots * (batches * sent * bits + replies(candidate) * ((style.sender_learns ? 3 : 2) * plain + 12));
  const double cells = queries * real(layout.partitions * layout.shape.bins);
  const double traffic = key_bits + queries * query_bits + cells * style.cell_bits;
  const double computing = seconds * (set_up + queries * (sender + receiver)) + cells * style.cell_seconds;

  // What the objective leaves aside still counts a little, so that a trifle is not bought at any price.
  if (request.objective == "bytes") return traffic / 1e5 + computing;
  if (request.objective == "small-cpu")
    return (seconds * queries * receiver + cells * style.cell_seconds / 2) * 1000 + computing;
  return traffic / (request.bandwidth > 0 ? std::min(request.bandwidth, kFastestBitsPerSecond)
                                          : kFastestBitsPerSecond) +
         computing;
}

}  // namespace psilab::polynomial
